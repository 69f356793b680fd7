// Times in a form. They are text, so that a pasted one is kept, and the service says how it reads each.
import { get, Problem } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { afterTyping } from '../lib/poll.js';
import { fromNow, moment, ownZone, shownZone, wallTime, zoneName } from '../lib/time.js';
import { icon } from '../ui/icons.js';
import { field, input, isChanged, select, setValue, valueOf } from './controls.js';
import { markWrong, unmark } from './errors.js';

let zones = [];

export async function loadZones() {
  zones = (await get('zones')).items;
}

/** The city comes first, so that typing its name finds it. */
function byCity(zone) {
  const [city, ...regions] = zoneName(zone).split('/').reverse();
  return [zone, regions.length ? `${city} (${regions.join(', ')})` : city];
}

const typed = (wall) => wall.replace('T', ' ').replace(/(:\d\d):00$/, '$1');

/** Makes the fields for a form's times and for the zone that they share. */
export function timeFields(storedZone) {
  const initialZone = storedZone ?? shownZone();
  const first = [...new Set([initialZone, ownZone, 'UTC'])];
  const others = zones.filter((name) => !first.includes(name)).map(byCity);
  const zone = select(
    'zone',
    [...first.map(byCity), ...others.sort(([, a], [, b]) => a.localeCompare(b))],
    initialZone,
  );
  zone.followsThePage = !storedZone;
  const maker = (side) => (label, name, options) => timeField(label, name, side, zone, options ?? {});
  return { zoneField: (hint) => field('Time zone', zone, hint), start: maker('start'), end: maker('end') };
}

const readTime = (side, text, zone) => get('time', { [side]: text, zone });

/** The instant in one of a form's fields, for a request that takes no zone. */
export const instantIn = (name, { [name]: text, zone }) =>
  text &&
  readTime('start', text, zone).then(
    ({ at }) => at,
    ({ message, field: side }) => Promise.reject(new Problem(message.replace(side, name), { field: side && name })),
  );

function timeField(label, name, side, zone, { instant, hint, ...attributes }) {
  const stored = () => (instant ? typed(wallTime(instant, zone.value)) : '');
  const control = input(name, {
    value: stored(),
    placeholder: 'YYYY-MM-DD hh:mm',
    'data-advice': 'Write it like 2030-01-03 09:00, or use the calendar.',
    ...attributes,
  });
  const reading = h('small.reading', hint);
  const read = afterTyping(async (isLatest) => {
    if (valueOf(control) === '') return fill(reading, hint);
    try {
      const time = isChanged(control) ? await readTime(side, valueOf(control), zone.value) : { at: instant };
      if (isLatest()) fill(reading, describe(time, zone.value) ?? hint);
    } catch (problem) {
      if (!isLatest()) return;
      fill(reading);
      if (problem.status === 400 && (pasted || control !== document.activeElement)) markWrong(control, problem);
    }
  });
  let pasted = false;
  control.addEventListener('input', (event) => {
    pasted = event.inputType === 'insertFromPaste';
    read();
  });
  control.addEventListener('change', read);
  // A time that nobody has touched keeps its instant. One that was typed is read in the new zone.
  zone.addEventListener('change', () => {
    if (!isChanged(control)) control.value = stored();
    control.baseline = stored();
    read();
  });
  read();
  return field(label, h('div.time', control, icon('calendar'), calendar(control)), reading);
}

function describe({ at, clockChange }, zone) {
  if (!at) return null;
  const utc = `${typed(wallTime(at, 'UTC'))} UTC`;
  const warning = {
    skipped: `The clocks skip this time in ${zoneName(zone)}, so it is read as:`,
    repeated: `This time comes twice in ${zoneName(zone)}. It is read as ${utc}; add an offset to mean the other.`,
  }[clockChange];
  return [warning && h('span.caution', warning, ' '), moment(at, zone), ' · ', fromNow(at)];
}

/** The browser's own picker, unseen on top of the icon. The keyboard types into the text instead. */
function calendar(control) {
  const picker = h('input', {
    type: 'datetime-local',
    tabindex: -1,
    'aria-hidden': true,
    title: 'Choose from a calendar',
  });
  picker.addEventListener('click', () => {
    picker.value = valueOf(control);
    picker.showPicker();
  });
  picker.addEventListener('input', () => {
    if (!picker.value) return;
    unmark(control);
    setValue(control, typed(picker.value));
  });
  return picker;
}
