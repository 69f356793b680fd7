import { confirmDialog } from '../forms/form.js';
import { call, get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count } from '../lib/numbers.js';
import { USUAL_WAIT } from '../lib/poll.js';
import { may } from '../lib/session.js';
import { fromNow, moment } from '../lib/time.js';
import {
  attempt,
  badge,
  button,
  card,
  empty,
  heading,
  iconButton,
  region,
  table,
  toast,
  twoLines,
} from '../ui/parts.js';
import { exchangeOn, routingKeyName } from '../ui/records.js';
import { change, editRule, exchangeOf, nameOf, newRule, settingsInWords } from './destination-form.js';

export function destinationsPage({ signal }) {
  const refresh = () => list.refresh();
  const add = () => may.operate && button('Pause or limit', { icon: 'plus', onclick: () => newRule(refresh) });
  const missing = missingExchanges(refresh, signal);
  const render = ({ items }) =>
    items.length
      ? table(
          'settings',
          ['Destination', 'Release', 'Held back', 'Actions'],
          items.map((destination) => cells(destination, missing(destination), refresh)),
        )
      : empty(
          'route',
          'Everything flows freely',
          'No destination is paused or limited. A pause holds messages while a consumer is down; a rate keeps a burst from flattening it.',
          add(),
        );
  const list = region({ load: () => get('destinations', {}, signal), render, wait: USUAL_WAIT, signal });
  return h(
    'div.stack',
    heading('Destinations', 'Pauses, open hours and rate limits, for an exchange or for routing keys on it.', add()),
    card({}, list),
  );
}

/** Asks about one exchange after the other and not before the page is drawn, since the broker may be slow or down. */
function missingExchanges(found, signal) {
  const missing = new Map();
  let queue = Promise.resolve();
  const lookUp = async (destination, key) => {
    if (signal.aborted || (await exchangeOf(destination, { again: true })).exists !== false) return;
    missing.set(key, true);
    found();
  };
  return (destination) => {
    const key = exchangeOn(destination);
    if (!missing.has(key)) {
      missing.set(key, false);
      queue = queue.then(() => lookUp(destination, key)).catch(() => missing.delete(key));
    }
    return missing.get(key);
  };
}

function cells(destination, exchangeIsMissing, refresh) {
  const { vhost, exchange, routingKey, paused, backlog, heldBy, etag } = destination;
  const name = nameOf(destination);
  const asking = (title, action, kind, text, work, done) => () => {
    const submit = async () => {
      await work();
      toast(done);
      refresh();
    };
    confirmDialog({ title, action, kind, submit }, h('p', text));
  };
  const resume = asking(
    `Resume ${name}?`,
    'Resume',
    'primary',
    `What it holds back leaves${backlog?.waiting ? `, beginning with the ${count(backlog.waiting)} that are due` : ''}.`,
    () => change(destination, { paused: false }, etag),
    'Resumed.',
  );
  const remove = asking(
    `Remove the settings of ${name}?`,
    'Remove',
    'danger',
    'Whatever they hold back leaves at full speed.',
    () => call('DELETE', 'destinations', { query: { vhost, exchange, routingKey }, headers: { 'If-Match': etag } }),
    'Removed.',
  );
  const pause = () => attempt(change(destination, { paused: true }), 'Paused.').then(refresh);
  const toggle = paused ? 'Resume' : 'Pause';
  return [
    twoLines(h('bdi', routingKey == null ? 'Every routing key' : routingKeyName(routingKey)), [
      exchangeOn(destination),
      exchangeIsMissing && h('div.caution', 'RabbitMQ has no such exchange'),
    ]),
    twoLines(standing(destination), [
      destination.opensAt && h('div', 'Opens ', moment(destination.opensAt)),
      destination.open && destination.closesAt && h('div', 'Closes ', moment(destination.closesAt)),
      settingsInWords(destination).map((text) => h('div', text)),
    ]),
    backlog?.waiting
      ? heldBack(backlog)
      : h('span.second', heldBy.length ? `What is due waits under ${nameOf(heldBy[0])}` : 'Nothing is held'),
    may.operate &&
      h(
        'div.actions',
        button(toggle, {
          icon: paused ? 'play' : 'pause',
          'aria-label': `${toggle} ${name}`,
          onclick: paused ? resume : pause,
        }),
        iconButton(`Edit ${name}`, 'edit', () => editRule(destination, refresh)),
        iconButton(`Remove the settings of ${name}`, 'trash', remove),
      ),
  ];
}

function standing({ paused, open, heldBy, perSecond }) {
  if (paused) return badge('warn', 'Paused');
  if (heldBy.length)
    return badge('warn', heldBy[0].routingKey == null ? 'Held with its exchange' : 'Held by a pattern');
  if (!open) return badge('warn', 'Closed');
  return perSecond ? badge('accent', 'Limited') : badge('good', 'Flowing');
}

const heldBack = ({ waiting, estimated, throughAt, expiring }) =>
  twoLines(
    `${estimated ? 'About ' : ''}${count(waiting)} due`,
    throughAt
      ? ['Through ', fromNow(throughAt), expiring > 0 && h('div', `${count(expiring)} will expire first`)]
      : 'With no end in sight',
  );
