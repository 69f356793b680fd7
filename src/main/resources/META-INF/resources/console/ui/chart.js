// The bars of what falls due. Each is a link to its messages; the arrow keys move along them.
import { h } from '../lib/dom.js';
import { compact, messages } from '../lib/numbers.js';
import { link } from '../lib/router.js';
import { clockTime, date, DAY, HOUR } from '../lib/time.js';
import { drawing } from './icons.js';

const GRID_LINES = 4;

/** `label` gives the text under an interval, or nothing. */
export function dueChart(intervals, label) {
  const most = Math.max(...intervals.map(({ count }) => count));
  const top = roundStep(most / GRID_LINES) * GRID_LINES;
  const first = intervals.find(({ count }) => count > 0);
  const lines = Array.from({ length: GRID_LINES + 1 }, (_, i) =>
    h('div', h('span', compact(top - (top / GRID_LINES) * i))),
  );
  return h(
    'div.chart',
    h('div.grid', { 'aria-hidden': true }, lines),
    h(
      'div.bars',
      { onkeydown: moveAlong },
      intervals.map((interval, i) => column(interval, top, interval === first, i / intervals.length)),
    ),
    h(
      'div.axis',
      { 'aria-hidden': true },
      intervals.map(({ from }, i) => h('div', label(Date.parse(from), i) && h('span', label(Date.parse(from), i)))),
    ),
  );
}

function column({ from, to, count }, top, isFirst, across) {
  if (count === 0) return h('div');
  const [start, end] = [Date.parse(from), Date.parse(to)];
  // Counted from noon, a day keeps its name when the clocks change.
  const when =
    end - start === DAY && clockTime(start) === '00:00'
      ? date(start + 12 * HOUR)
      : `${date(start)}, ${clockTime(start)} – ${clockTime(end)}`;
  return h(
    'a',
    {
      href: link('messages', { state: 'scheduled', dueAfter: new Date(start - 1).toISOString(), dueBefore: to }),
      tabindex: isFirst ? 0 : -1,
      'aria-label': `${messages(count)}, ${when}`,
      'data-side': across > 0.5 ? 'left' : 'right',
    },
    h('span.bar', { style: { height: `${(count / top) * 100}%` } }),
    h('span.tip', h('strong', messages(count)), when),
  );
}

function moveAlong(event) {
  const bars = [...event.currentTarget.querySelectorAll('a')];
  const at = bars.indexOf(event.target);
  const next = bars[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** The least round whole number that is at least so large. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10]
    .map((n) => n * power)
    .find((step) => step >= least && Number.isInteger(step));
}

/** The course of a figure since the console was opened. */
export function sparkline(values) {
  if (values.length < 3) return null;
  const most = Math.max(...values) || 1;
  const points = values.map((value, i) => `${(i / (values.length - 1)) * 100} ${30 - (value / most) * 28}`);
  return drawing('sparkline', '0 0 100 32', `M${points.join('L')}`);
}
