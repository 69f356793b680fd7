// Makes or changes a recurring schedule, and shows its next times while it is being typed.
import { hostField } from '../forms/content-fields.js';
import { durationInput, field, folded, input, panels, row, select } from '../forms/controls.js';
import { editing, formDialog, outlookBox } from '../forms/form.js';
import { timeIn } from '../forms/outlook.js';
import { timeFields } from '../forms/time-fields.js';
import { call, getTagged, Problem } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { membersOf, objectFrom } from '../lib/json.js';
import { fromNow, shortDuration } from '../lib/time.js';
import { note, toast } from '../ui/parts.js';
import { scheduleMessage } from './schedule-message.js';

export const scheduleRoute = (name) => `schedules/${encodeURIComponent(name)}`;

/** `saved` gets the schedule as it has been stored. */
export const newSchedule = (saved) => open({}, {}, saved);

export const editSchedule = ({ name, vhost, tenant }, saved) =>
  editing(
    () => getTagged(scheduleRoute(name), { vhost, tenant }),
    (schedule, options) => open(schedule, options, saved),
  );

const refuseIfTaken = (problem) =>
  Promise.reject(
    problem.status === 412
      ? new Problem('name is taken. Edit that schedule, or choose another name.', { field: 'name' })
      : problem,
  );

function open(old, options, saved) {
  const source = old.message && membersOf(old.source).message;
  const message = scheduleMessage(source, old);
  const kind = select(
    'kind',
    [
      ['cron', 'By a cron text'],
      ['every', 'At an interval'],
    ],
    old.every ? 'every' : 'cron',
  );
  // A bound that is not changed goes back as it came, to the millisecond.
  const timing = ({ cron, every, zone, ...values }, changed) => ({
    cron,
    every,
    zone,
    ...Object.fromEntries(['startAt', 'endAt'].map((name) => [name, (changed.has(name) ? values : old)[name]])),
  });
  const review = async (values, changed, typing) => {
    if (!typing) return {};
    if (!values.cron && !values.every) return { outlook: h('p.second', 'The next times show here.') };
    const { nextTimes } = await call('POST', 'schedules/preview', {
      query: { count: 3, name: old.name, vhost: old.vhost, tenant: old.tenant },
      body: timing(values, changed),
    });
    const line = (time) => h('li', h('span', timeIn(time, values.zone)), h('span.second', fromNow(time)));
    return { outlook: h('ol.upcoming', { 'aria-label': 'Next times' }, nextTimes.map(line)) };
  };
  const submit = async (values, changed) => {
    const name = old.name ?? values.name;
    const rest = JSON.stringify({ ...timing(values, changed), window: values.window, missed: values.missed });
    const body = objectFrom({ ...membersOf(rest), message: message.json(values, changed) });
    const query = { vhost: old.vhost ?? values.vhost, tenant: old.tenant };
    const put = (headers) => call('PUT', scheduleRoute(name), { query, body, headers });
    const schedule = await (old.name
      ? put({ 'If-Match': old.etag })
      : put({ 'If-None-Match': '*' }).catch(refuseIfTaken));
    toast('Saved.');
    saved(schedule);
  };
  const times = timeFields(old.zone);
  const outlook = outlookBox();
  const lengthOf = (iso) => ({ value: iso && shortDuration(iso) });
  formDialog(
    old.name ? 'Edit the schedule' : 'New schedule',
    {
      ...options,
      action: 'Save',
      draft: `schedule ${JSON.stringify([old.vhost, old.tenant, old.name])}`,
      review,
      outlook,
      submit,
    },
    row(
      field(
        'Name',
        input('name', { value: old.name, required: true, readonly: Boolean(old.name), placeholder: 'morning-digest' }),
      ),
      times.zoneField(),
    ),
    row(
      field('Repeat', kind),
      panels(kind, {
        cron: field('Cron text', input('cron', { value: old.cron, required: true, placeholder: '0 8 * * MON-FRI' })),
        every: field('Every', durationInput('every', { ...lengthOf(old.every), required: true })),
      }),
    ),
    outlook,
    Boolean(old.name && !source) &&
      note('warn', 'Only an operator may read the stored message. Saving replaces all of it with what you type here.'),
    row(!old.name && hostField()),
    message.fields,
    folded(
      'First and last time, window, outages',
      false,
      row(
        times.start('Not before', 'startAt', { instant: old.startAt }),
        times.end('Not after', 'endAt', { instant: old.endAt }),
        field('Window', durationInput('window', lengthOf(old.window)), 'How long each stays visible.'),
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
  );
}
