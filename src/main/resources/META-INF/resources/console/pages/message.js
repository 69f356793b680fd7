import { getTagged, nullIfMissing } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { asText, parseVerbatim } from '../lib/json.js';
import { count } from '../lib/numbers.js';
import { beat } from '../lib/pulse.js';
import { backToList, link } from '../lib/router.js';
import { hasSeveralHosts, may } from '../lib/session.js';
import { moment } from '../lib/time.js';
import { bodyCard, remark } from '../ui/body.js';
import { icon } from '../ui/icons.js';
import { attempt, button, card, code, empty, facts, heading, iconButton, note, region, table } from '../ui/parts.js';
import { capital, exchangeName, routingKeyName, stateBadge, TONES } from '../ui/records.js';
import { takenDownAt, timeline } from '../ui/timeline.js';
import { actions } from './message-actions.js';
import { messageReadings } from './readings.js';

export function messagePage({ id, signal }) {
  // Outside the region, so that a refresh neither fetches the body again nor scrolls it back.
  const body = h('div');
  let bodyRevision;
  const load = () => getTagged(`messages/${encodeURIComponent(id)}`, {}, signal).catch(nullIfMissing);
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
      closingTrouble(message),
      card(
        { title: 'Window' },
        message.visibleFrom ? timeline(message) : remark('It has no window yet. An edit can give it one.'),
      ),
      h(
        'div.halves',
        card({ title: 'Details' }, details(message)),
        card(
          {
            title: 'History',
            aside: may.operate && button('Who read it', { kind: 'link', onclick: () => messageReadings(message) }),
          },
          history(message),
        ),
      ),
      h('div.halves', card({ title: 'Properties' }, properties(message)), card({ title: 'Headers' }, headers(message))),
    ];
  };
  const page = region({ load, render, wait: 2000, signal });
  return h('div.stack', h('a.back', { href: backToList() }, icon('back'), 'Messages'), page, body);
}

const reason = ({ state, reason: text, value }) =>
  note(
    state === 'scheduled' ? 'warn' : TONES[state],
    text,
    value !== undefined && h('div', 'The value was ', code(JSON.stringify(value))),
  );

function closingTrouble(message) {
  const { closingEvent, closingEventState: state } = message;
  const text = {
    scheduled: takenDownAt(message) && 'It is being taken down, but its closing event has not left yet. ',
    failed: 'It has not been taken down, because its closing event failed. ',
    expired: 'It has not been taken down, because its closing event expired. ',
    cancelled: 'It will not be taken down, because its closing event was cancelled. ',
  }[state];
  return text && note('warn', text, h('a', { href: link(`messages/${closingEvent}`) }, 'Show the closing event'));
}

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
    ['Virtual host', hasSeveralHosts() && filtering('vhost', message.vhost)],
    ['Exchange', filtering('exchange', exchangeName(message.exchange))],
    ['Routing key', filtering('routingKey', message.routingKey)],
    ['Only to queue', message.queue !== undefined && code(message.queue)],
    ['Message id', copyable(message.messageId)],
    ['Correlation id', filtering('correlationId', message.correlationId)],
    ['Key', filtering('key', message.key)],
    ['Version', message.version !== undefined && code(asText(message.version))],
    ['Tenant', filtering('tenant', message.tenant)],
    ['Closing event', message.onClose !== undefined && linked(message.closingEvent, message.onClose)],
    ['Closes', message.closes !== undefined && linked(message.closes, message.closes)],
    ['Replays', message.replays !== undefined && linked(message.replays, message.replays)],
    ['Attempts', count(message.attempts)],
    ['Duplicates', message.repeats > 0 && count(message.repeats)],
  ]);
}

const placeOf = ({ visibleFrom, visibleTo, exchange, routingKey }) => [
  code(routingKeyName(routingKey)),
  ' on ',
  code(exchangeName(exchange)),
  visibleFrom && [', from ', moment(visibleFrom)],
  visibleTo && [' until ', moment(visibleTo)],
];

function wasMoved(before, message, entry) {
  const after = message.history.slice(entry + 1).find((later) => later.before)?.before ?? message;
  return ['visibleFrom', 'visibleTo', 'exchange', 'routingKey'].some((name) => before[name] !== after[name]);
}

const history = (message) =>
  h(
    'ol.history',
    message.history.map(({ at, event, by, detail, before }, i) =>
      h(
        'li',
        h('i.dot', {
          'data-tone': Object.hasOwn(TONES, event) ? TONES[event] : event === 'attempt' ? 'warn' : 'plain',
        }),
        h('div', h('strong', capital(event)), by && h('span.second', ' by ', h('bdi', by))),
        at && h('span.second', moment(at)),
        detail !== `${capital(event)}.` && detail && h('p', detail),
        before && wasMoved(before, message, i) && h('p', 'Before: ', placeOf(before)),
      ),
    ),
  );

function properties(message) {
  const pairs = Object.entries(message.properties ?? {}).map(([name, value]) => [name, code(asText(value))]);
  return pairs.length ? facts(pairs) : remark('It has none.');
}

function headers({ source, headerTypes = {} }) {
  const values = parseVerbatim(source).headers;
  const rows = Object.entries(headerTypes).map(([name, type]) => [
    code(name),
    h('span.type', type),
    values ? code(asText(values[name])) : h('span.second', 'Hidden'),
  ]);
  return rows.length ? table('headers', ['Name', 'Type', 'Value'], rows) : remark('It has none.');
}
