// The bars of what falls due. Each is a link to its messages; the arrow keys move along them.
import { h } from '../lib/dom.js';
import { compact, count as inDigits, messages } from '../lib/numbers.js';
import { link } from '../lib/router.js';
import { clockTime, date, DAY } from '../lib/time.js';
import { drawing } from './icons.js';

const GRID_LINES = 4;

export const dueIn = ({ count, recurring }) => count + recurring;

/** `label` gives the text under an interval, or nothing. */
export function dueChart(intervals, label) {
  const most = Math.max(...intervals.map(dueIn));
  const top = roundStep(most / GRID_LINES) * GRID_LINES;
  const first = intervals.find(dueIn);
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

function column(interval, top, isFirst, across) {
  const { from, to, count, recurring } = interval;
  if (dueIn(interval) === 0) return h('div');
  const amount = [count > 0 && messages(count), recurring > 0 && `${inDigits(recurring)} from schedules`].filter(
    Boolean,
  );
  const when = spanName(Date.parse(from), Date.parse(to));
  const height = (n) => ({ height: `${(n / top) * 100}%` });
  return h(
    'a',
    {
      href: count > 0 ? link('messages', { state: 'scheduled', dueFrom: from, dueBefore: to }) : link('schedules'),
      tabindex: isFirst ? 0 : -1,
      'aria-label': [...amount, when].join(', '),
      'data-side': across > 0.5 ? 'left' : 'right',
    },
    recurring > 0 && h('span.bar.recurring', { style: height(dueIn(interval)) }),
    count > 0 && h('span.bar', { style: height(count) }),
    h(
      'span.tip',
      amount.map((text) => h('strong', text)),
      when,
    ),
  );
}

function spanName(start, end) {
  if (end - start < DAY / 2) return `${date(start)}, ${clockTime(start)} – ${clockTime(end)}`;
  return [...new Set([date(start), date(end - 1)])].join(' – ');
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
