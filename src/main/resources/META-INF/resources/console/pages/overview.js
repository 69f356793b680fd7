import { get } from '../lib/api.js';
import { h, repaint } from '../lib/dom.js';
import { count, inHandyUnit, messages, per, roughly } from '../lib/numbers.js';
import { USUAL_WAIT } from '../lib/poll.js';
import { onPulse } from '../lib/pulse.js';
import { link } from '../lib/router.js';
import { may } from '../lib/session.js';
import {
  clockTime,
  date,
  DAY,
  duration,
  floor,
  fromNow,
  HOUR,
  MINUTE,
  moment,
  now,
  shownZone,
  wallTime,
} from '../lib/time.js';
import { dueChart, dueIn, sparkline } from '../ui/chart.js';
import { badge, button, card, code, empty, heading, region, segments, table, twoLines } from '../ui/parts.js';
import { asPartOfLink, capital, dueAt, recordLink } from '../ui/records.js';

const onEvery = (step) => (time) => floor(time, step) === time && clockTime(time);

const weekday = (time) => clockTime(time) < '03' && date(time).split(' ', 2).join(' ');
const everyNthDate = (n) => (time, i) => i % n === 1 && date(time).split(' ').slice(1, 3).join(' ');

/** Each has its steps for a wide screen, and longer ones for a narrow screen, whose bars must fit a finger. */
const RANGES = new Map([
  ['hour', { span: HOUR, steps: [MINUTE, 5 * MINUTE], labels: [onEvery(10 * MINUTE), onEvery(15 * MINUTE)] }],
  ['day', { span: DAY, steps: [30 * MINUTE, 2 * HOUR], labels: [onEvery(4 * HOUR), onEvery(6 * HOUR)] }],
  ['week', { span: 7 * DAY, steps: [3 * HOUR, DAY], labels: [weekday, weekday] }],
  ['month', { span: 30 * DAY, steps: [DAY, 3 * DAY], labels: [everyNthDate(5), everyNthDate(2)] }],
]);

/** One step more than the span, since the first is partly over. Long steps go by the zone's clock, which may change. */
function intervalsOf(span, interval) {
  if (span <= DAY) {
    const from = floor(now(), interval);
    return { from, to: from + span + interval, interval };
  }
  const onTheClock = Date.parse(`${wallTime(now())}Z`);
  const from = onTheClock - (onTheClock % Math.min(interval, DAY));
  return { from: wallTime(from, 'UTC'), to: wallTime(from + span + interval, 'UTC'), interval, zone: shownZone() };
}

export function overviewPage({ query, signal }) {
  const range = RANGES.has(query.range) ? query.range : 'day';
  const [servers, tiles, pace] = [h('div.actions'), h('div.tiles'), h('div.pace')];
  onPulse(({ stats, recent, status }) => {
    repaint(
      servers,
      server('RabbitMQ', status?.broker),
      server('PostgreSQL', status?.database),
      gateway(status?.gatewayConnections),
      stuck(status?.stuck),
    );
    if (!stats) return;
    repaint(tiles, counts(stats));
    repaint(pace, figures(stats, recent));
  }, signal);
  const ranges = [...RANGES.keys()].map((name) => ({
    text: capital(name),
    href: link('overview', { range: name }),
    current: name === range,
  }));
  return h(
    'div.stack',
    heading('Overview', 'What goes out when, and what went wrong.', servers),
    tiles,
    card({ title: 'Falling due', aside: segments('Range', ranges) }, forecast(range, signal)),
    h(
      'div.columns',
      card(
        { title: 'Due next', aside: h('a.more', { href: link('messages', { state: 'scheduled' }) }, 'All scheduled') },
        nextOut(signal),
      ),
      card({ title: 'Release' }, pace),
    ),
  );
}

function server(name, state) {
  if (!state) return badge('plain', `${name} unknown`);
  return Object.assign(badge(state.up ? 'good' : 'bad', `${name} ${state.up ? 'up' : 'down'}`), {
    title: state.trouble ?? '',
  });
}

const gateway = (connections) =>
  connections !== undefined &&
  Object.assign(badge('accent', `Gateway: ${count(connections)} ${connections === 1 ? 'connection' : 'connections'}`), {
    title: 'On the replica that answered',
  });

const stuck = (destinations = []) =>
  destinations.length > 0 &&
  h(
    'a',
    { href: link('problems') },
    badge('bad', destinations.length === 1 ? 'A destination is stuck' : 'Destinations are stuck'),
  );

function counts({ at, counts: { scheduled, failed, rejected }, retrying, overdue }) {
  const tile = (name, n, tone, text, href) =>
    h(
      'a.tile',
      { href, 'data-tone': n > 0 && tone },
      h('span.name', name),
      h('strong', count(n)),
      h('span.second', text),
    );
  // What has been due for an instant is on its way out, which is no cause for alarm.
  const late = overdue.oldestMillis > 1000;
  const overdueText = late
    ? `The oldest for ${duration(overdue.oldestMillis)}`
    : overdue.count
      ? 'Leaving now, or held back'
      : retrying
        ? 'Not counting retries'
        : 'Nothing is behind';
  return [
    tile('Waiting', scheduled, null, 'Scheduled for release', link('messages', { state: 'scheduled' })),
    tile(
      'Overdue',
      overdue.count,
      late && 'warn',
      overdueText,
      link('messages', { state: 'scheduled', dueBefore: at }),
    ),
    tile('Retrying', retrying, 'warn', 'Refused so far', link('problems')),
    tile('Failed', failed, 'bad', 'Given up on', link('problems')),
    tile('Rejected', rejected, 'bad', 'Invalid on arrival', link('problems')),
  ];
}

function figures({ releasedPerSecond, latenessMillis: lateness }, recent) {
  const [amount, unit] = inHandyUnit(releasedPerSecond);
  const figure = (name, value, text, course) =>
    h('div', h('div', h('span.name', name), h('strong', value), h('span.second', text)), sparkline(recent.map(course)));
  return [
    figure(
      'Rate',
      [roughly(amount), h('small', ` ${per(unit)}`)],
      'Over the last minute',
      (stats) => stats.releasedPerSecond,
    ),
    figure(
      'Lateness',
      lateness.sampled ? [duration(lateness.p99), h('small', ' p99')] : '–',
      lateness.sampled ? `Median ${duration(lateness.p50)}, worst ${duration(lateness.max)}` : 'No recent delivery',
      (stats) => stats.latenessMillis.p99,
    ),
  ];
}

function forecast(range, signal) {
  const { span, steps, labels } = RANGES.get(range);
  const load = async () => {
    const size = Number(matchMedia('(max-width: 720px)').matches);
    return { ...(await get('forecast', intervalsOf(span, steps[size]), signal)), label: labels[size] };
  };
  const render = ({ items, complete, label }) => {
    const total = items.reduce((sum, interval) => sum + dueIn(interval), 0);
    const recurring = items.reduce((sum, interval) => sum + interval.recurring, 0);
    if (total === 0) {
      const advice = [
        'Publish to the intake exchange with a header such as ',
        code('x-delay'),
        ', or post to ',
        code('/api/v1/messages'),
        '.',
      ];
      return empty(
        'clock',
        `Nothing falls due in the next ${range}`,
        advice,
        may.write && button('Schedule a message', { href: link('new') }),
      );
    }
    return [
      h(
        'p.total',
        !complete && 'At least ',
        h('strong', messages(total)),
        ` in the next ${range}`,
        recurring > 0 && [', ', h('i.dot.recurring'), ` ${count(recurring)} of them from schedules`],
      ),
      dueChart(items, label),
    ];
  };
  return region({ load, render, wait: USUAL_WAIT, signal });
}

function nextOut(signal) {
  const render = ({ items, next }) =>
    items.length === 0
      ? empty(
          'send',
          next ? 'None of yours is among the next' : 'Nothing lies ahead',
          'The next messages to fall due are listed here.',
        )
      : table(
          'next',
          ['Message', 'Due'],
          items.map((message) => [
            twoLines(recordLink(message), code(message.key ?? message.messageId)),
            asPartOfLink(message, twoLines(fromNow(dueAt(message)), moment(dueAt(message)))),
          ]),
        );
  // What is due already may be held by a pause, and would then fill the list for good.
  const load = () => get('messages', { state: 'scheduled', dueAfter: now(), limit: 4 }, signal);
  // A tenant's messages are picked out from among all, which is too much work to repeat often.
  return region({ load, render, wait: may.seeAllTenants ? USUAL_WAIT : MINUTE, signal });
}
