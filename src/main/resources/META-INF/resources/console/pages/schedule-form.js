// Makes or changes a recurring schedule, and shows its next times while it is being typed.
import { call, get, Problem, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { parse } from '../lib/json.js';
import { fromNow, moment, shownZone, wallTime } from '../lib/time.js';
import { bodyFields, contentOf, destinationFields, objectOf } from '../ui/content-fields.js';
import {
  field,
  formDialog,
  input,
  panels,
  row,
  select,
  textArea,
  timeInput,
  valuesOf,
  zoneField,
} from '../ui/forms.js';
import { toast } from '../ui/parts.js';

const TYPING_PAUSE = 250;

export const scheduleRoute = (name) => `schedules/${encodeURIComponent(name)}`;

/** PT1H30M as "1h 30m". */
export const shortDuration = (iso) =>
  iso
    .slice(2)
    .toLowerCase()
    .replace(/[hm](?=.)/g, '$& ');

export function newSchedule(saved) {
  const message = async (values) => {
    const taken = await get(scheduleRoute(values.name)).then(Boolean, (problem) =>
      problem.status === 404 ? false : Promise.reject(problem),
    );
    if (taken)
      throw new Problem('There is a schedule with that name already. Edit it, or choose another name.', {
        field: 'name',
      });
    return JSON.stringify({ routingKey: values.routingKey, exchange: values.exchange, ...contentOf(values) });
  };
  open('New schedule', {}, [destinationFields({}, { required: true }), bodyFields(4)], message, saved);
}

export async function editSchedule({ name, tenant }, saved) {
  try {
    const reply = await (await send('GET', scheduleRoute(name), { query: { tenant } })).text();
    // The message comes last. It is cut out as text, since a payload is sent byte for byte.
    const marker = ',"message":';
    const text = reply.slice(reply.indexOf(marker) + marker.length, -1);
    const message = (values) => objectOf('message', values.message) && values.message;
    const control = textArea('message', { value: text, rows: 6, required: true });
    open(
      'Edit the schedule',
      parse(reply),
      field('Message', control, 'In JSON, as the HTTP API takes it.'),
      message,
      saved,
    );
  } catch (problem) {
    toast(problem.message, 'bad');
  }
}

function open(title, old, messageFields, messageText, saved) {
  const kind = select(
    'kind',
    [
      ['cron', 'By a cron text'],
      ['every', 'At an interval'],
    ],
    old.every ? 'every' : 'cron',
  );
  const preview = h('ol.upcoming', { 'aria-label': 'Next times', 'aria-live': 'polite' });
  // A bound that is not changed goes back as it came, to the millisecond.
  const bound = (name) => timeInput(name, { value: old[name] && wallTime(old[name], browserZone(old.zone)) });
  const timing = (values) => ({
    cron: values.cron,
    every: values.every,
    zone: values.zone,
    ...Object.fromEntries(
      ['startAt', 'endAt'].map((name) => [name, values[name] === before[name] ? old[name] : values[name]]),
    ),
  });
  const submit = async (values) => {
    const rest = JSON.stringify({ ...timing(values), window: values.window, missed: values.missed });
    const body = `${rest.slice(0, -1)},"message":${await messageText(values)}}`;
    await call('PUT', scheduleRoute(old.name ?? values.name), { query: { tenant: old.tenant }, body });
    toast('Saved.');
    saved();
  };
  const element = formDialog(
    title,
    { action: 'Save', submit },
    row(
      field(
        'Name',
        input('name', { value: old.name, required: true, readonly: Boolean(old.name), placeholder: 'morning-digest' }),
      ),
      zoneField(old.zone),
    ),
    row(
      field('Repeat', kind),
      panels(kind, {
        cron: field('Cron text', input('cron', { value: old.cron, required: true, placeholder: '0 8 * * MON-FRI' })),
        every: field('Every', input('every', { value: old.every, required: true, placeholder: '90s, 15m, 2h or 7d' })),
      }),
    ),
    preview,
    messageFields,
    h(
      'details',
      h('summary', 'First and last time, window, outages'),
      h(
        'div.fields',
        row(
          field('Not before', bound('startAt')),
          field('Not after', bound('endAt')),
          field('Window', input('window', { value: old.window, placeholder: '15m' }), 'How long each stays visible.'),
          field(
            'After an outage, send',
            select(
              'missed',
              [
                ['latest', 'The latest only'],
                ['all', 'All that were missed'],
                ['none', 'None'],
              ],
              old.missed,
            ),
          ),
        ),
      ),
    ),
  );
  const form = element.querySelector('form');
  const before = valuesOf(form);
  keepPreviewing(form, () => timing(valuesOf(form)), preview);
}

/** The service also takes fixed offsets in spellings that a browser does not. */
function browserZone(zone) {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone;
  } catch {
    return 'UTC';
  }
}

function keepPreviewing(form, timing, preview) {
  let timer;
  let shown;
  const show = async () => {
    const body = timing();
    const asked = JSON.stringify(body);
    if (asked === shown) return;
    shown = asked;
    const say = (text) => h('li.second', text);
    const lines =
      body.cron || body.every
        ? await call('POST', 'schedules/preview', { query: { count: 3 }, body }).then(
            ({ nextTimes }) =>
              nextTimes.map((time) =>
                h(
                  'li',
                  h('span', moment(time), h('span.second', ` ${shownZone().replaceAll('_', ' ')}`)),
                  h('span.second', fromNow(time)),
                ),
              ),
            (problem) => say(problem.message),
          )
        : say('The next times show here.');
    if (asked === shown) fill(preview, lines);
  };
  for (const type of ['input', 'change']) {
    form.addEventListener(type, () => {
      clearTimeout(timer);
      timer = setTimeout(show, TYPING_PAUSE);
    });
  }
  show();
}
