// How a message's record shows in a list.
import { h } from '../lib/dom.js';
import { link } from '../lib/router.js';
import { hasSeveralHosts } from '../lib/session.js';
import { fromNow, moment } from '../lib/time.js';
import { badge, code, table, twoLines } from './parts.js';

export const TONES = {
  scheduled: 'accent',
  retrying: 'warn',
  delivered: 'good',
  failed: 'bad',
  rejected: 'bad',
  expired: 'warn',
  cancelled: 'plain',
  replaced: 'plain',
};

export const capital = (text) => text[0].toUpperCase() + text.slice(1);

/** A scheduled message that has a reason has been refused, and waits for its next attempt. */
export function stateBadge({ state, reason, closingEventState }) {
  const shown = state === 'scheduled' && reason ? 'retrying' : state;
  const since = state === 'delivered' && { delivered: 'Taken down', replaced: 'Corrected' }[closingEventState];
  return since ? badge('plain', since) : badge(TONES[shown], capital(shown));
}

export const exchangeName = (exchange) => exchange || 'amq.default';
export const routingKeyName = (routingKey) => routingKey || '(empty routing key)';
/** An exchange with its virtual host, if there are several. */
export const exchangeOn = ({ exchange, vhost }) => exchangeName(exchange) + (hasSeveralHosts() ? ` in ${vhost}` : '');
export const dueAt = (message) => message.nextAttemptAt ?? message.visibleFrom;

export const recordLink = (message) =>
  h('a.row-link', { href: link(`messages/${message.id}`) }, h('bdi', routingKeyName(message.routingKey)));

/** A time lies above its row's link so that it can be pointed at, and so needs a link of its own. */
export const asPartOfLink = (message, content) =>
  h('a.part', { href: link(`messages/${message.id}`), tabindex: -1 }, content);

export const recordTable = (records) =>
  table(
    'records',
    ['Destination', 'Key or message id', 'State', 'Due'],
    records.map((message) => [
      twoLines(recordLink(message), [
        message.queue ? ['Only to queue ', h('bdi', message.queue)] : exchangeOn(message),
        message.tenant && [' · ', h('bdi', message.tenant)],
      ]),
      twoLines(code(message.key ?? message.messageId), message.reason ?? (message.key && code(message.messageId))),
      stateBadge(message),
      dueAt(message)
        ? asPartOfLink(message, twoLines(moment(dueAt(message)), fromNow(dueAt(message))))
        : h('span.second', 'No window'),
    ]),
  );
