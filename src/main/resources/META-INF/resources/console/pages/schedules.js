import { call, get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { USUAL_WAIT } from '../lib/poll.js';
import { link } from '../lib/router.js';
import { may } from '../lib/session.js';
import { fromNow, moment } from '../lib/time.js';
import { attempt, formDialog } from '../ui/forms.js';
import { badge, button, card, code, empty, heading, iconButton, region, table, toast, twoLines } from '../ui/parts.js';
import { exchangeName, routingKeyName } from '../ui/records.js';
import { editSchedule, newSchedule, scheduleRoute, shortDuration } from './schedule-form.js';

export function schedulesPage({ query: { cursor }, signal }) {
  const refresh = () => list.refresh();
  const add = () => may.operate && button('New schedule', { icon: 'plus', onclick: () => newSchedule(refresh) });
  const render = ({ items, next }) => [
    items.length
      ? table(
          'settings',
          ['Schedule', 'Repeats', 'Next times', 'Actions'],
          items.map((schedule) => cells(schedule, refresh)),
        )
      : empty(
          'repeat',
          'No schedules',
          'A schedule sends a message again and again, such as every weekday at 08:00.',
          add(),
        ),
    Boolean(next ?? cursor) &&
      h(
        'footer.pager',
        h('div', cursor && button('First page', { href: link('schedules'), icon: 'back' })),
        next && button('Next', { href: link('schedules', { cursor: next }), icon: 'forward' }),
      ),
  ];
  const list = region({
    load: () => get('schedules', { cursor, limit: 25 }, signal),
    render,
    wait: USUAL_WAIT,
    signal,
  });
  return h(
    'div.stack',
    heading('Schedules', 'Messages that recur, by a cron text or at an interval.', add()),
    card({}, list),
  );
}

function cells(schedule, refresh) {
  const {
    name,
    tenant,
    paused,
    nextTimes: [next, ...later],
  } = schedule;
  const change = (method, path = '') => call(method, scheduleRoute(name) + path, { query: { tenant } });
  const remove = async () => {
    await change('DELETE');
    toast('Deleted.');
    refresh();
  };
  return [
    twoLines(
      [h('bdi', name), tenant && h('span.second', ' · ', h('bdi', tenant))],
      [exchangeName(schedule.exchange), ' → ', h('bdi', routingKeyName(schedule.routingKey))],
    ),
    schedule.cron
      ? twoLines(code(schedule.cron), schedule.zone.replaceAll('_', ' '))
      : twoLines(`Every ${shortDuration(schedule.every)}`),
    next
      ? twoLines(
          [moment(next), h('span.second', ' · ', fromNow(next))],
          later.slice(0, 2).map((time) => h('div', moment(time))),
        )
      : twoLines(paused ? badge('warn', 'Paused') : badge('plain', 'Ended'), schedule.reason),
    may.operate &&
      h(
        'div.actions',
        button(paused ? 'Resume' : 'Pause', {
          icon: paused ? 'play' : 'pause',
          onclick: () =>
            attempt(change('POST', paused ? '/resume' : '/pause'), paused ? 'Resumed.' : 'Paused.').then(refresh),
        }),
        iconButton(`Edit ${name}`, 'edit', () => editSchedule(schedule, refresh)),
        iconButton(`Delete ${name}`, 'trash', () =>
          formDialog(
            `Delete ${name}?`,
            { action: 'Delete the schedule', kind: 'danger', submit: remove },
            h('p', 'It sends nothing further. This cannot be undone.'),
          ),
        ),
      ),
  ];
}
