// Open hours as lines of text, such as "MON-FRI 09:00-17:00". The service checks the days, times and dates.
import { field, input, textArea } from '../forms/controls.js';
import { Problem } from '../lib/api.js';

const DAYS = ['MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT', 'SUN'];

function daysInShort(days) {
  const run = DAYS.slice(DAYS.indexOf(days[0])).slice(0, days.length);
  return days.length > 2 && String(run) === String(days) ? `${days[0]}-${days.at(-1)}` : days.join(',');
}

export const periodsOf = (hours) =>
  hours?.weekly.map(({ days, from, to }) => `${daysInShort(days)} ${from}-${to}`) ?? [];

export const datesInShort = (dates) => (dates.length > 3 ? `${dates.length} dates` : dates.join(', '));

export const hoursFields = (hours) => [
  field(
    'Open hours',
    textArea('weekly', {
      value: periodsOf(hours).join('\n'),
      rows: 3,
      placeholder: 'MON-FRI 09:00-17:00\nSAT,SUN 10:00-14:00',
    }),
    'One period on each line. Outside them, messages are held in order. Empty means always open.',
  ),
  field('Closed on', input('except', { value: hours?.except?.join(', '), placeholder: '2030-12-25, 2031-01-01' })),
];

const wordsOf = (text = '') => text.split(/[\s,;]+/).filter(Boolean);

function periodOf(line) {
  const [, days, from, to] = line.replace(/\s*[-–]\s*/g, '-').match(/^(\D+?)[\s:]+(\d[\d:]*)-([\d:]+)$/) ?? [];
  if (!days) throw new Problem(`weekly must be like MON-FRI 09:00-17:00, which “${line}” is not.`, { field: 'weekly' });
  return { days: wordsOf(days), from: from.padStart(5, '0'), to: to.padStart(5, '0') };
}

export function hoursOf({ weekly = '', except, zone }) {
  const lines = weekly
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  if (lines.length) return { zone, weekly: lines.map(periodOf), except: wordsOf(except) };
  if (except)
    throw new Problem('except needs open hours. For all day, write MON-SUN 00:00-24:00.', { field: 'except' });
  return null;
}
