// Who has read the content of a message or of a schedule.
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { link } from '../lib/router.js';
import { moment } from '../lib/time.js';
import { dialog } from '../ui/dialog.js';
import { badge, button, region, table, twoLines } from '../ui/parts.js';

const WHAT = {
  headers: 'Header values',
  value: 'The offending value',
  body: 'The body',
  export: 'An export',
  schedule: 'Its message',
};

/** Under a key, the readings cover the message's earlier and later versions too. */
export const messageReadings = ({ id, key, vhost, tenant }) =>
  key === undefined
    ? readingsDialog('Who read it', { id }, id)
    : readingsDialog('Who read a message under this key', { key, vhost, tenant }, id);

export const scheduleReadings = ({ name, vhost, tenant }) =>
  readingsDialog(`Who read ${name}`, { schedule: name, vhost, tenant });

function readingsDialog(title, subject, id) {
  const shown = h('div');
  const element = dialog(title, h('div.readings', shown));
  const cells = (reading) => [
    twoLines(h('bdi', reading.by), [
      WHAT[reading.what] ?? reading.what,
      reading.id !== id && [' of ', h('a', { href: link(`messages/${reading.id}`) }, `message ${reading.id}`)],
    ]),
    twoLines(moment(reading.at), reading.beforeStart && badge('warn', 'Before the start')),
  ];
  const render = ({ items, next }) => [
    items.length
      ? table('readers', ['Who', 'When'], items.map(cells))
      : h('p', 'Nobody has read its body or its header values.'),
    next && h('footer.actions', button('Earlier', { onclick: () => show(next) })),
  ];
  const show = (cursor) =>
    shown.replaceChildren(
      region({ load: () => get('readings', { ...subject, cursor }, element.signal), render, signal: element.signal }),
    );
  show();
}
