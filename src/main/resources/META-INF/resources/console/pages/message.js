import { call, send } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { asText, parse } from '../lib/json.js';
import { count } from '../lib/numbers.js';
import { beat } from '../lib/pulse.js';
import { link } from '../lib/router.js';
import { may } from '../lib/session.js';
import { moment } from '../lib/time.js';
import { bodyCard, remark } from '../ui/body.js';
import { attempt, formDialog } from '../ui/forms.js';
import { icon } from '../ui/icons.js';
import { button, card, code, empty, facts, heading, iconButton, note, region, table, toast } from '../ui/parts.js';
import { capital, exchangeName, routingKeyName, stateBadge, TONES } from '../ui/records.js';
import { timeline } from '../ui/timeline.js';
import { editDialog } from './message-edit.js';

export function messagePage({ id, signal }) {
  // Outside the region, so that a refresh neither fetches the body again nor scrolls it back.
  const body = h('div');
  let bodyRevision;
  const load = async () => {
    try {
      const response = await send('GET', `messages/${encodeURIComponent(id)}`, { signal });
      return { ...parse(await response.text()), etag: response.headers.get('ETag') };
    } catch (problem) {
      if (problem.status === 404) return null;
      throw problem;
    }
  };
  const changed = () => Promise.all([page.refresh(), may.read && beat()]);
  const render = (message) => {
    if (!message) {
      fill(body);
      return card(
        {},
        empty('search', 'There is no such message', 'It may have ended longer ago than messages are kept.'),
      );
    }
    if (bodyRevision !== message.etag) fill(body, bodyCard(message, signal));
    bodyRevision = message.etag;
    return [
      heading(
        [h('bdi', routingKeyName(message.routingKey)), stateBadge(message)],
        ['Message ', code(message.id)],
        may.write && actions(message, changed),
      ),
      message.reason && reason(message),
      card(
        { title: 'Window' },
        message.visibleFrom ? timeline(message) : remark('It has no window yet. An edit can give it one.'),
      ),
      h('div.halves', card({ title: 'Details' }, details(message)), card({ title: 'History' }, history(message))),
      h('div.halves', card({ title: 'Properties' }, properties(message)), card({ title: 'Headers' }, headers(message))),
    ];
  };
  const page = region({ load, render, wait: 2000, signal });
  return h('div.stack', h('a.back', { href: link('messages') }, icon('back'), 'Messages'), page, body);
}

const awaitsClosing = ({ state, closingEventState, history: entries }) =>
  state === 'delivered' && closingEventState === 'scheduled' && !entries.some(({ event }) => event === 'taken down');

function actions(message, changed) {
  const { id, state } = message;
  const waiting = state === 'scheduled';
  const stuck = state === 'failed' || state === 'rejected';
  const retriable = stuck || state === 'expired';
  const asking = (label, name, kind, question, method, path, success) => {
    const submit = async () => {
      const result = await call(method, `messages/${id}${path}`);
      toast(result.mayHaveLeft ? `${success} A copy may already have left.` : success);
      changed();
    };
    const action = kind === 'danger' ? `${label} the message` : label;
    return button(label, {
      icon: name,
      onclick: () => formDialog(`${action}?`, { action, kind, submit }, h('p', question)),
    });
  };
  return [
    (waiting || retriable) && button('Edit', { icon: 'edit', onclick: () => editDialog(id, changed) }),
    waiting &&
      may.operate &&
      asking(
        'Release now',
        'send',
        'primary',
        'It becomes due at once, whatever its start. This cannot be undone.',
        'POST',
        '/release',
        'It is due now.',
      ),
    retriable &&
      may.operate &&
      button('Retry', {
        icon: 'retry',
        kind: 'primary',
        onclick: () => attempt(call('POST', `messages/${id}/retry`), 'Scheduled again.').then(changed),
      }),
    waiting &&
      asking('Cancel', 'stop', 'danger', 'It will not be sent. This cannot be undone.', 'DELETE', '', 'Cancelled.'),
    stuck &&
      asking(
        'Discard',
        'stop',
        'danger',
        'It becomes cancelled and can no longer be retried.',
        'DELETE',
        '',
        'Discarded.',
      ),
    awaitsClosing(message) &&
      asking(
        'Take down',
        'stop',
        'danger',
        'Its closing event is sent now, instead of at the end of its window.',
        'DELETE',
        '',
        'Its closing event is due now.',
      ),
  ];
}

const reason = ({ state, reason: text, value }) =>
  note(
    state === 'scheduled' ? 'warn' : TONES[state],
    text,
    value !== undefined && h('div', 'The value was ', code(JSON.stringify(value))),
  );

function details(message) {
  const copyable = (text) =>
    text !== undefined && [
      code(text),
      isSecureContext && iconButton('Copy', 'copy', () => attempt(navigator.clipboard.writeText(text), 'Copied.')),
    ];
  const filtering = (name, text) =>
    text !== undefined && (may.read ? h('a', { href: link('messages', { [name]: text }) }, code(text)) : code(text));
  const linked = (id, text) => (id === undefined ? code(text) : h('a', { href: link(`messages/${id}`) }, code(text)));
  return facts([
    ['Exchange', filtering('exchange', exchangeName(message.exchange))],
    ['Routing key', filtering('routingKey', message.routingKey)],
    ['Message id', copyable(message.messageId)],
    ['Correlation id', filtering('correlationId', message.correlationId)],
    ['Key', filtering('key', message.key)],
    ['Version', message.version !== undefined && code(asText(message.version))],
    ['Tenant', filtering('tenant', message.tenant)],
    ['Closing event', message.onClose !== undefined && linked(message.closingEvent, message.onClose)],
    ['Closes', message.closes !== undefined && linked(message.closes, message.closes)],
    ['Attempts', count(message.attempts)],
    ['Duplicates', message.repeats > 0 && count(message.repeats)],
  ]);
}

const history = (message) =>
  h(
    'ol.history',
    message.history.map(({ at, event, by, detail }) =>
      h(
        'li',
        h('i.dot', {
          'data-tone': Object.hasOwn(TONES, event) ? TONES[event] : event === 'attempt' ? 'warn' : 'plain',
        }),
        h('div', h('strong', capital(event)), by && h('span.second', ' by ', h('bdi', by))),
        at && h('span.second', moment(at)),
        detail !== `${capital(event)}.` && detail && h('p', detail),
      ),
    ),
  );

function properties(message) {
  const pairs = Object.entries(message.properties ?? {}).map(([name, value]) => [name, code(asText(value))]);
  return pairs.length ? facts(pairs) : remark('It has none.');
}

function headers({ headers: values, headerTypes = {} }) {
  const rows = Object.entries(headerTypes).map(([name, type]) => [
    code(name),
    h('span.type', type),
    values ? code(asText(values[name])) : h('span.second', 'Hidden'),
  ]);
  return rows.length ? table('headers', ['Name', 'Type', 'Value'], rows) : remark('It has none.');
}
