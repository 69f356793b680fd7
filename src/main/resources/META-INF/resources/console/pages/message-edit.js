// Edits a message. Only what was changed is sent, so that all else keeps its bytes and its AMQP type.
import {
  bodyField,
  destinationFields,
  jsonOf,
  objectField,
  objectOf,
  withLineEndsOf,
} from '../forms/content-fields.js';
import { folded, row } from '../forms/controls.js';
import { editing, formDialog } from '../forms/form.js';
import { closing, leavesAtOnce, leaving } from '../forms/outlook.js';
import { timeFields } from '../forms/time-fields.js';
import { call, getTagged, Problem } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { isJson, parseVerbatim } from '../lib/json.js';
import { may } from '../lib/session.js';
import { duration } from '../lib/time.js';
import { readBody } from '../ui/body.js';
import { toast } from '../ui/parts.js';

export function editDialog(id, saved) {
  const load = async () => {
    const message = await getTagged(`messages/${id}`);
    const { headers, properties } = parseVerbatim(message.source);
    return { ...message, headers, properties, body: may.operate ? (await readBody(message)).text : undefined };
  };
  return editing(load, (message, options) => open(message, options, saved));
}

function open(message, options, saved) {
  const route = `messages/${message.id}`;
  const review = async (values, changed) => {
    const body = patchOf(message, values, changed);
    return body ? verdict(message, await call('POST', `${route}/preview`, { body }), values.zone, body) : {};
  };
  const submit = async (values, changed) => {
    const body = patchOf(message, values, changed);
    if (!body) return toast('Nothing was changed.');
    await call('PATCH', route, { body, headers: { 'If-Match': message.etag } });
    toast(message.state === 'scheduled' ? 'Saved.' : 'Saved. Retry it to schedule it again.');
    saved();
  };
  const times = timeFields();
  formDialog(
    'Edit the message',
    { ...options, action: 'Save', draft: route, review, submit },
    row(
      times.start('Start', 'visibleFrom', { instant: message.visibleFrom, required: Boolean(message.visibleFrom) }),
      times.end('End', 'visibleTo', { instant: message.visibleTo, hint: 'Empty means never.' }),
    ),
    times.zoneField(),
    destinationFields(message),
    message.body !== undefined && bodyField(message.body, 6),
    may.operate &&
      folded(
        'Headers and properties',
        message.state === 'rejected',
        objectField('Headers', 'headers', message.headers, 'A header that you leave as it is keeps its AMQP type.'),
        objectField('Properties', 'properties', message.properties),
      ),
  );
}

function verdict(message, preview, zone, patch) {
  if (message.state !== 'scheduled') return { outlook: h('p', `It stays ${message.state} until it is retried.`) };
  const earlier = Date.parse(message.visibleFrom) - Math.max(Date.parse(preview.visibleFrom), Date.parse(preview.at));
  // What a pause holds back leaves when it gets another destination.
  const moves = preview.visibleFrom !== message.visibleFrom || 'routingKey' in patch || 'exchange' in patch;
  const atOnce = moves && leavesAtOnce(preview);
  return {
    outlook: [
      leaving(preview, zone),
      earlier > 0 && h('p', 'That is ', h('strong', `${duration(earlier)} earlier`), ' than planned.'),
      closing(preview, zone),
    ],
    question: atOnce
      ? { title: 'Send it now?', action: 'Save and send now' }
      : earlier > 0 && { title: 'Send it earlier?', action: 'Save the earlier start' },
  };
}

/** Null if nothing has changed. */
function patchOf(message, values, changed) {
  const patch = {};
  for (const name of ['visibleFrom', 'visibleTo'].filter((one) => changed.has(one))) {
    patch[name] = values[name] ?? null;
    if (values[name]) patch.zone = values.zone;
  }
  if (changed.has('routingKey')) patch.routingKey = values.routingKey;
  if (changed.has('exchange')) {
    if (!values.exchange) throw new Problem('exchange is required.', { field: 'exchange' });
    patch.exchange = values.exchange;
  }
  for (const name of ['headers', 'properties'].filter((one) => changed.has(one))) {
    const entries = changedEntries(message[name], objectOf(name, values[name]) ?? {});
    if (entries.length) patch[name] = Object.fromEntries(entries);
  }
  if (changed.has('body')) {
    const { contentType } = { ...message.properties, ...patch.properties };
    if (contentType ? /json/i.test(contentType) : /^\s*[{[]/.test(message.body) && isJson(message.body))
      jsonOf('body', values.body ?? '', 'To send something else, set another contentType under Properties.');
    patch.payloadText = withLineEndsOf(message.body, values.body ?? '');
  }
  return Object.keys(patch).length ? patch : null;
}

function changedEntries(before, after) {
  const [was, is] = [before, after].map((object) => new Map(Object.entries(object)));
  return [...new Set([...was.keys(), ...is.keys()])]
    .filter((name) => JSON.stringify(was.get(name)) !== JSON.stringify(is.get(name)))
    .map((name) => [name, is.get(name) ?? null]);
}
