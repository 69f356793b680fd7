// A message's window, drawn against now.
import { h } from '../lib/dom.js';
import { duration, fromNow, moment, now } from '../lib/time.js';
import { capital, TONES } from './records.js';

/** When someone took the message down before its end, if anyone did. */
export const takenDownAt = ({ history }) => history.find(({ event }) => event === 'taken down')?.at;

/** The names of a window's start and end. That of a message that will not leave does neither open nor close. */
function edgeNames(message, start, end) {
  if (message.state !== 'scheduled' && message.state !== 'delivered') return ['Planned start', 'Planned end'];
  const isOver = takenDownAt(message) || message.closingEventState === 'replaced';
  return [start > now() ? 'Opens' : 'Opened', isOver ? 'Planned end' : end <= now() ? 'Closed' : 'Closes'];
}

export function timeline(message) {
  const takenDown = takenDownAt(message);
  const [accepted, start, end, ended] = [
    message.acceptedAt,
    message.visibleFrom,
    takenDown ?? message.visibleTo,
    message.endedAt,
  ].map((time) => time && Date.parse(time));
  const times = [accepted, start, end, ended, now()].filter((time) => time !== undefined);
  const first = Math.min(...times);
  // A window with no end needs room to run off the edge.
  const span = Math.max(1, Math.max(...times) - first) * (end === undefined ? 1.3 : 1);
  const percent = (time) => 3 + ((time - first) / span) * 94;
  const at = (time) => ({ left: `${percent(time).toFixed(1)}%` });
  const window = { ...at(start), right: end === undefined ? '0' : `${(100 - percent(end)).toFixed(1)}%` };
  const [opening, closing] = edgeNames(message, start, end);
  const stop = (mark, tone, name, time, otherwise) =>
    h(
      'div',
      h('dt', h(`i.${mark}`, { 'data-tone': tone }), name),
      time
        ? [
            h('dd', moment(time)),
            !name.startsWith('Planned') && h('dd.second', fromNow(time)),
            h('dd.second.utc', time),
          ]
        : h('dd', otherwise),
    );
  return h(
    'div.timeline',
    h(
      'div.track',
      { 'aria-hidden': true },
      h('div.window', {
        style: window,
        'data-endless': end === undefined,
        title: end && `Open for ${duration(end - start)}`,
      }),
      h('i.dot', { style: at(accepted), 'data-tone': 'plain' }),
      ended && h('i.dot', { style: at(ended), 'data-tone': TONES[message.state] }),
      h('div.now', { style: at(now()) }, h('span', 'Now')),
    ),
    h(
      'dl.stops',
      stop('dot', 'plain', 'Accepted', message.acceptedAt),
      stop('edge', 'accent', opening, message.visibleFrom),
      stop('edge', 'accent', closing, message.visibleTo, closing === 'Closes' ? 'Never' : 'None'),
      ended && stop('dot', TONES[message.state], capital(message.state), message.endedAt),
      takenDown &&
        stop(
          'dot',
          'plain',
          message.closingEventState === 'delivered' ? 'Taken down' : 'Take-down asked for',
          takenDown,
        ),
      message.nextAttemptAt && stop('dot', 'warn', 'Next attempt', message.nextAttemptAt),
    ),
  );
}
