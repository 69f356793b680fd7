// A message's window, drawn against now.
import { h } from '../lib/dom.js';
import { duration, fromNow, moment, now } from '../lib/time.js';
import { capital, TONES } from './records.js';

export function timeline(message) {
  const [accepted, start, end, ended] = [
    message.acceptedAt,
    message.visibleFrom,
    message.visibleTo,
    message.endedAt,
  ].map((time) => time && Date.parse(time));
  const times = [accepted, start, end, ended, now()].filter((time) => time !== undefined);
  const first = Math.min(...times);
  // A window with no end needs room to run off the edge.
  const span = Math.max(1, Math.max(...times) - first) * (end === undefined ? 1.3 : 1);
  const percent = (time) => 3 + ((time - first) / span) * 94;
  const at = (time) => ({ left: `${percent(time).toFixed(1)}%` });
  const window = { ...at(start), right: end === undefined ? '0' : `${(100 - percent(end)).toFixed(1)}%` };
  const stop = (mark, tone, name, time, otherwise) =>
    h(
      'div',
      h('dt', h(`i.${mark}`, { 'data-tone': tone }), name),
      time ? [h('dd', moment(time)), h('dd.second', fromNow(time)), h('dd.second.utc', time)] : h('dd', otherwise),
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
      stop('edge', 'accent', start > now() ? 'Opens' : 'Opened', message.visibleFrom),
      stop('edge', 'accent', end <= now() ? 'Closed' : 'Closes', message.visibleTo, 'Never'),
      ended && stop('dot', TONES[message.state], capital(message.state), message.endedAt),
      message.nextAttemptAt && stop('dot', 'warn', 'Next attempt', message.nextAttemptAt),
    ),
  );
}
