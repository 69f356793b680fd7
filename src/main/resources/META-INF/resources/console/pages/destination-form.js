// Makes or changes the settings of a destination. Only the settings that were changed in the form are saved.
import { hostField } from '../forms/content-fields.js';
import { checkbox, field, input, row, select } from '../forms/controls.js';
import { editing, formDialog } from '../forms/form.js';
import { call, get, Problem } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, inHandyUnit, per, SECONDS_IN } from '../lib/numbers.js';
import { code, toast } from '../ui/parts.js';
import { exchangeName, routingKeyName } from '../ui/records.js';

export const nameOf = ({ exchange, routingKey }) =>
  routingKey == null ? `all of ${exchangeName(exchange)}` : routingKeyName(routingKey);

export function settingsInWords({ perSecond, acceptUnroutable }) {
  const [amount, unit] = inHandyUnit(perSecond ?? 0);
  return [perSecond && `At most ${count(amount)} ${per(unit)}`, acceptUnroutable && 'Needs no queue'].filter(Boolean);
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

export async function change({ vhost, exchange, routingKey }, changes) {
  const { paused, perSecond, acceptUnroutable } = (await stored({ vhost, exchange, routingKey })) ?? {};
  await call('PUT', 'destinations', {
    query: { vhost, exchange, routingKey },
    body: { paused, perSecond, acceptUnroutable, ...changes },
  });
}

export const newRule = (saved) => open(null, {}, saved);

export const editRule = (destination, saved) =>
  editing(
    async () => (await stored(destination)) ?? Promise.reject(new Problem('Someone has removed these settings.')),
    (rule, options) => open(rule, options, saved),
  );

function changesOf(values, changed) {
  const changes = {};
  for (const name of ['paused', 'acceptUnroutable'].filter((one) => changed.has(one))) changes[name] = values[name];
  if (changed.has('perSecond') || (changed.has('unit') && values.perSecond))
    changes.perSecond = values.perSecond === undefined ? null : values.perSecond / SECONDS_IN[values.unit];
  return changes;
}

function open(old, options, saved) {
  const review = async (values, changed, typing) => {
    if (old) {
      const resumes = old.paused && !values.paused;
      return resumes
        ? {
            outlook: h('p', 'What it holds back will leave.'),
            question: { title: 'Lift the pause?', action: 'Save and resume' },
          }
        : {};
    }
    if (typing && changed.size === 0) return {};
    if (!typing && Object.keys(changesOf(values, changed)).length === 0)
      throw new Problem('There is nothing to save. Pause the destination, or give it a rate.');
    const { name: exchange, exists } = await exchangeOf(values, { again: !typing });
    const has = await stored({ ...values, exchange });
    const standing = has && [has.paused && 'Paused', ...settingsInWords(has)].filter(Boolean).join(' · ');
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
        has && h('p', `It has settings already (${standing}). What you do not set here stays.`),
        exists === false &&
          h('p', h('strong', 'RabbitMQ has no such exchange. '), 'If the name is misspelt, nothing will be held back.'),
      ],
      question: exists === false && { title: 'Save for an exchange that does not exist?', action: 'Save anyway' },
    };
  };
  const submit = async (values, changed) => {
    if (old && JSON.stringify({ ...(await stored(old)), backlog: null }) !== JSON.stringify({ ...old, backlog: null }))
      throw new Problem('It has changed.', { status: 412 });
    await change(old ?? { ...values, exchange: (await exchangeOf(values)).name }, changesOf(values, changed));
    toast('Saved.');
    saved();
  };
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
        field('Routing key', input('routingKey', { placeholder: 'Every routing key' }), 'Exact, not a pattern.'),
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
    checkbox('paused', old?.paused, 'Paused', 'Messages are still taken in, and their windows still close.'),
    checkbox(
      'acceptUnroutable',
      old?.acceptUnroutable,
      'Needs no queue',
      'A message that no queue is bound for counts as delivered.',
    ),
  );
}
