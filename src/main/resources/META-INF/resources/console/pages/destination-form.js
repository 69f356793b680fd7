// Makes or changes the settings of a destination. Only the settings that were changed in the form are saved.
import { hostField } from '../forms/content-fields.js';
import { checkbox, field, folded, input, panels, row, select } from '../forms/controls.js';
import { editing, formDialog } from '../forms/form.js';
import { instantIn, timeFields } from '../forms/time-fields.js';
import { call, get, Problem } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, inHandyUnit, per, SECONDS_IN } from '../lib/numbers.js';
import { zoneName } from '../lib/time.js';
import { code, toast } from '../ui/parts.js';
import { exchangeName, routingKeyName } from '../ui/records.js';
import { datesInShort, hoursFields, hoursOf, periodsOf } from './open-hours.js';

export const nameOf = ({ exchange, routingKey }) =>
  routingKey == null ? `all of ${exchangeName(exchange)}` : routingKeyName(routingKey);

export function settingsInWords({ perSecond, hours, acceptUnroutable }) {
  const [amount, unit] = inHandyUnit(perSecond ?? 0);
  return [
    perSecond && `At most ${count(amount)} ${per(unit)}`,
    hours && `Open ${periodsOf(hours).join(', ')} (${zoneName(hours.zone)})`,
    hours?.except?.length > 0 && `Closed on ${datesInShort(hours.except)}`,
    acceptUnroutable && 'Needs no queue',
  ].filter(Boolean);
}

const asked = new Map();

/** Gives { name, exists }. One that exists is not asked about again, since each question costs a connection. */
export async function exchangeOf({ vhost, exchange: name }, { again } = {}) {
  const key = JSON.stringify([vhost, name]);
  const known = await asked.get(key)?.catch(() => null);
  if (!known || (again && !known.exists)) asked.set(key, get('exchange', { vhost, name }));
  return asked.get(key);
}

const stored = async ({ vhost, exchange, routingKey = null }) =>
  (await get('destinations', { vhost })).items.find(
    (item) => item.exchange === exchange && item.routingKey === routingKey,
  );

export const change = ({ vhost, exchange, routingKey }, body, etag) =>
  call('PATCH', 'destinations', {
    query: { vhost, exchange, routingKey },
    body,
    headers: etag && { 'If-Match': etag },
  });

export const newRule = (saved) => open(null, {}, saved);

export const editRule = (destination, saved) =>
  editing(
    async () => (await stored(destination)) ?? Promise.reject(new Problem('Someone has removed these settings.')),
    (rule, options) => open(rule, options, saved),
  );

async function changesOf(values, changed) {
  const changes = {};
  for (const name of ['paused', 'acceptUnroutable'].filter((one) => changed.has(one))) changes[name] = values[name];
  if (changed.has('until') || changes.paused) changes.until = (await instantIn('until', values)) ?? null;
  if (changed.has('perSecond') || (changed.has('unit') && values.perSecond))
    changes.perSecond = values.perSecond === undefined ? null : values.perSecond / SECONDS_IN[values.unit];
  if (changed.has('weekly') || changed.has('except') || (changed.has('zone') && values.weekly))
    changes.hours = hoursOf(values);
  return changes;
}

/** A warning and a question, if the changes can let messages out that the rule holds now. */
function lifting(rule, changes) {
  const asking = (text, title, action) => ({ text, question: { title, action } });
  if (rule?.paused && changes.paused === false)
    return asking('What it holds back will leave.', 'Lift the pause?', 'Save and resume');
  if (rule?.paused && changes.until && !(Date.parse(rule.until) <= Date.parse(changes.until)))
    return asking('The pause will end sooner than it was to.', 'End the pause sooner?', 'Save the end');
  if (rule?.hours && !rule.open && 'hours' in changes)
    return asking(
      'It is closed now. If the new hours include now, what it holds back will leave.',
      'Change the hours?',
      'Save the hours',
    );
  return null;
}

async function reviewOfNew(values, changes, typing) {
  if (!typing && Object.keys(changes).length === 0)
    throw new Problem('There is nothing to save. Pause the destination, or give it a rate or hours.');
  const { name: exchange, exists } = await exchangeOf(values, { again: !typing });
  const has = await stored({ ...values, exchange });
  const standing = has && [has.paused && 'Paused', ...settingsInWords(has)].filter(Boolean).join(' · ');
  const lifted = lifting(has, changes);
  return {
    outlook: [
      h(
        'p',
        'This is for ',
        values.routingKey ? code(values.routingKey) : h('strong', 'every routing key'),
        ' on ',
        code(exchangeName(exchange)),
        '.',
      ),
      has && h('p', `It has settings already (${standing}). What you do not set here stays. `, lifted?.text),
      exists === false &&
        h('p', h('strong', 'RabbitMQ has no such exchange. '), 'If the name is misspelt, nothing will be held back.'),
    ],
    question:
      exists === false
        ? { title: 'Save for an exchange that does not exist?', action: 'Save anyway' }
        : lifted?.question,
  };
}

function open(old, options, saved) {
  const review = async (values, changed, typing) => {
    if (typing && changed.size === 0) return {};
    const changes = await changesOf(values, changed);
    if (!old) return reviewOfNew(values, changes, typing);
    const lifted = lifting(old, changes);
    return { outlook: lifted && h('p', lifted.text), question: lifted?.question };
  };
  const submit = async (values, changed) => {
    const changes = await changesOf(values, changed);
    if (Object.keys(changes).length === 0) return toast('Nothing was changed.');
    await change(old ?? values, changes, old?.etag);
    toast('Saved.');
    saved();
  };
  const times = timeFields(old?.hours?.zone);
  const paused = checkbox(
    'paused',
    old?.paused,
    'Paused',
    'Messages are still taken in, and their windows still close.',
  );
  const [amount, unit] = old?.perSecond ? inHandyUnit(old.perSecond) : [null, 'second'];
  formDialog(
    old ? `Edit ${nameOf(old)}` : 'Pause or limit a destination',
    {
      ...options,
      action: 'Save',
      draft: `destination ${JSON.stringify([old?.vhost, old?.exchange, old?.routingKey])}`,
      review,
      submit,
    },
    !old &&
      row(
        field('Routing key', input('routingKey', { placeholder: 'Every routing key' }), 'Or a pattern, such as mail.#'),
        field('Exchange', input('exchange', { placeholder: 'The outbound exchange', 'data-also': 'name' })),
        hostField(),
      ),
    row(
      field(
        'Rate',
        input('perSecond', {
          type: 'number',
          step: 'any',
          value: amount,
          placeholder: 'No limit',
          'data-advice': 'Leave it empty for no limit.',
        }),
      ),
      field(
        'Messages',
        select(
          'unit',
          Object.keys(SECONDS_IN).map((name) => [name, per(name)]),
          unit,
        ),
      ),
    ),
    paused,
    panels(paused.querySelector('input'), {
      true: row(times.start('Until', 'until', { instant: old?.until, hint: 'Empty means until it is resumed.' })),
    }),
    folded(
      'Open hours and time zone',
      Boolean(old?.hours),
      hoursFields(old?.hours),
      times.zoneField('Of the hours, and of the end of a pause.'),
    ),
    checkbox(
      'acceptUnroutable',
      old?.acceptUnroutable,
      'Needs no queue',
      'A message that no queue is bound for counts as delivered.',
    ),
  );
}
