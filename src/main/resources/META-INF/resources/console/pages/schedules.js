import { hostField } from '../forms/content-fields.js';
import { field, input } from '../forms/controls.js';
import { confirmDialog, form } from '../forms/form.js';
import { call, get, nullIfMissing } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { USUAL_WAIT } from '../lib/poll.js';
import { go, link } from '../lib/router.js';
import { hasSeveralHosts, may } from '../lib/session.js';
import { fromNow, moment, shortDuration, zoneName } from '../lib/time.js';
import {
  attempt,
  badge,
  button,
  card,
  code,
  empty,
  heading,
  iconButton,
  region,
  table,
  toast,
  twoLines,
} from '../ui/parts.js';
import { exchangeOn, routingKeyName } from '../ui/records.js';
import { scheduleReadings } from './readings.js';
import { editSchedule, newSchedule, scheduleRoute } from './schedule-form.js';

/** A producer may not list schedules, but may ask for one by its name. */
export function schedulesPage({ query: { cursor, name, vhost }, signal }) {
  const refresh = () => list.refresh();
  const created = (schedule) =>
    may.read ? refresh() : go(link('schedules', { name: schedule.name, vhost: schedule.vhost }));
  const add = () => may.write && button('New schedule', { icon: 'plus', onclick: () => newSchedule(created) });
  const listed = async () => {
    const page = await get('schedules', { cursor, limit: 25 }, signal);
    if (cursor && page.items.length === 0) location.replace(link('schedules'));
    return page;
  };
  const named = async () => ({
    items: [name && (await get(scheduleRoute(name), { vhost }, signal).catch(nullIfMissing))].filter(Boolean),
  });
  const nothing = () =>
    may.read
      ? !cursor &&
        empty(
          'repeat',
          'No schedules',
          'A schedule sends a message again and again, such as every weekday at 08:00.',
          add(),
        )
      : empty(
          'search',
          name ? 'No schedule has that name' : 'Look up a schedule',
          'As a producer, you can open a schedule by its name.',
        );
  const render = ({ items, next }) => [
    items.length
      ? table(
          'settings',
          ['Schedule', 'Repeats', 'Next times', 'Actions'],
          items.map((schedule) => cells(schedule, refresh)),
        )
      : nothing(),
    Boolean(next ?? cursor) &&
      h(
        'footer.pager',
        h('div', cursor && button('First page', { href: link('schedules'), icon: 'back' })),
        next && button('Next', { href: link('schedules', { cursor: next }), icon: 'forward' }),
      ),
  ];
  const list = region({ load: may.read ? listed : named, render, wait: USUAL_WAIT, signal });
  return h(
    'div.stack',
    heading('Schedules', 'Messages that recur, by a cron text or at an interval.', add()),
    card({}, !may.read && lookUp(name, vhost), list),
  );
}

const lookUp = (name, vhost) =>
  h(
    'div.look-up',
    form(
      { action: 'Look up', kind: null, submit: (values) => go(link('schedules', values)) },
      field('Name of the schedule', input('name', { value: name, required: true })),
      hostField(vhost),
    ),
  );

function traces(schedule) {
  const { name, vhost, tenant } = schedule;
  const sent = link('messages', { schedule: name, vhost: hasSeveralHosts() ? vhost : null, tenant });
  return h(
    'div.traces',
    h('a.more', { href: sent, 'aria-label': `What ${name} sent` }, 'What it sent'),
    may.operate &&
      button('Who read it', {
        kind: 'link',
        'aria-label': `Who read ${name}`,
        onclick: () => scheduleReadings(schedule),
      }),
  );
}

function cells(schedule, refresh) {
  const {
    name,
    vhost,
    tenant,
    zone,
    paused,
    nextTimes: [next, ...later],
  } = schedule;
  const change = (method, path = '') => call(method, scheduleRoute(name) + path, { query: { vhost, tenant } });
  const remove = async () => {
    await change('DELETE');
    toast('Deleted.');
    refresh();
  };
  const toggle = paused ? 'Resume' : 'Pause';
  return [
    twoLines(
      [h('bdi', name), tenant && h('span.second', ' · ', h('bdi', tenant))],
      [exchangeOn(schedule), ' → ', h('bdi', routingKeyName(schedule.routingKey)), may.read && traces(schedule)],
    ),
    twoLines(schedule.cron ? code(schedule.cron) : `Every ${shortDuration(schedule.every)}`, zoneName(zone)),
    next
      ? twoLines(
          [moment(next, zone), h('span.second', ' · ', fromNow(next))],
          later.slice(0, 2).map((time) => h('div', moment(time, zone))),
        )
      : twoLines(paused ? badge('warn', 'Paused') : badge('plain', 'Ended'), schedule.reason),
    may.write &&
      h(
        'div.actions',
        button(toggle, {
          icon: paused ? 'play' : 'pause',
          'aria-label': `${toggle} ${name}`,
          onclick: () => attempt(change('POST', paused ? '/resume' : '/pause'), `${toggle}d.`).then(refresh),
        }),
        iconButton(`Edit ${name}`, 'edit', () => editSchedule(schedule, refresh)),
        iconButton(`Delete ${name}`, 'trash', () =>
          confirmDialog(
            { title: `Delete ${name}?`, action: 'Delete the schedule', kind: 'danger', submit: remove },
            h('p', 'It sends nothing further. This cannot be undone.'),
          ),
        ),
      ),
  ];
}
