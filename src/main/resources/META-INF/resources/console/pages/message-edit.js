// Edits a message. Only what was changed is sent, so that all else keeps its bytes and its AMQP type.
import { call, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { parse } from '../lib/json.js';
import { may } from '../lib/session.js';
import { wallTime } from '../lib/time.js';
import { readBody } from '../ui/body.js';
import { destinationFields, objectField, objectOf } from '../ui/content-fields.js';
import { field, formDialog, row, textArea, timeInput, valuesOf, zoneField } from '../ui/forms.js';
import { toast } from '../ui/parts.js';
import { exchangeName } from '../ui/records.js';

/** Reads the message afresh; the edit is then refused if someone else changes it meanwhile. */
export async function editDialog(id, changed) {
  try {
    const response = await send('GET', `messages/${id}`);
    const message = parse(await response.text());
    const { text } = may.operate ? await readBody(message) : {};
    open(message, text, response.headers.get('ETag'), changed);
  } catch (problem) {
    toast(problem.message, 'bad');
  }
}

function open(message, text, etag, changed) {
  const time = (name) => timeInput(name, { value: message[name] && wallTime(message[name]) });
  const submit = async (values) => {
    await call('PATCH', `messages/${message.id}`, { body: changes(before, values), headers: { 'If-Match': etag } });
    toast(message.state === 'scheduled' ? 'Saved.' : 'Saved. Retry it to schedule it again.');
    changed();
  };
  const element = formDialog(
    'Edit the message',
    { action: 'Save', submit },
    row(field('Start', time('visibleFrom')), field('End', time('visibleTo'), 'Empty means never.')),
    zoneField(undefined, 'Both times are read in this zone.'),
    destinationFields({ routingKey: message.routingKey, exchange: exchangeName(message.exchange) }),
    text !== undefined && field('Body', textArea('payloadText', { value: text, rows: 6 })),
    may.operate &&
      h(
        'details',
        { open: message.state === 'rejected' },
        h('summary', 'Headers and properties'),
        h(
          'div.fields',
          objectField('Headers', 'headers', message.headers, 'A header that you leave as it is keeps its AMQP type.'),
          objectField('Properties', 'properties', message.properties),
        ),
      ),
  );
  const before = valuesOf(element.querySelector('form'));
}

function changes(before, after) {
  const patch = { zone: after.zone };
  const differs = (name) => before[name] !== after[name];
  for (const name of ['visibleFrom', 'visibleTo']) {
    if (differs(name) || (differs('zone') && after[name])) patch[name] = after[name] ?? null;
  }
  if (!patch.visibleFrom && !patch.visibleTo) delete patch.zone;
  if (differs('exchange')) patch.exchange = after.exchange ?? null;
  for (const name of ['routingKey', 'payloadText'].filter(differs)) patch[name] = after[name] ?? '';
  for (const name of ['headers', 'properties'].filter(differs)) {
    const [was, is] = [before, after].map((values) => new Map(Object.entries(objectOf(name, values[name]) ?? {})));
    const names = [...new Set([...was.keys(), ...is.keys()])].filter(
      (entry) => JSON.stringify(was.get(entry)) !== JSON.stringify(is.get(entry)),
    );
    patch[name] = Object.fromEntries(names.map((entry) => [entry, is.get(entry) ?? null]));
  }
  return patch;
}
