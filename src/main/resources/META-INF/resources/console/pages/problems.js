import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count } from '../lib/numbers.js';
import { USUAL_WAIT } from '../lib/poll.js';
import { link } from '../lib/router.js';
import { may } from '../lib/session.js';
import { BULK, bulkDialog } from '../ui/bulk.js';
import { button, card, code, empty, heading, note, region } from '../ui/parts.js';
import { exchangeName, routingKeyName, stateBadge } from '../ui/records.js';

export function problemsPage({ signal }) {
  const render = ({ items, complete }) => [
    items.map((group) => cause(group, list.refresh)),
    !complete && note('plain', 'There are more causes than are shown. They appear as these are dealt with.'),
    complete &&
      items.length === 0 &&
      card({}, empty('check', 'Nothing has gone wrong', 'No message has failed, been rejected or is being retried.')),
  ];
  const list = region({ load: () => get('problems', {}, signal), render, wait: USUAL_WAIT, signal });
  return h('div.stack', heading('Problems', 'Failed, rejected and retrying messages, by cause.'), list);
}

function cause(group, refresh) {
  const filter = { state: group.state, cause: group.cause };
  const retrying = group.state === 'scheduled';
  const act = (label, action) =>
    button(label, { icon: action.icon, onclick: () => bulkDialog(action, filter, refresh) });
  return h(
    'section.card.cause',
    h('div.amount', h('strong', count(group.count), group.more && '+'), stateBadge(group)),
    h(
      'div.story',
      h('h2', group.reason),
      h(
        'p.places',
        group.destinations.map(({ exchange, routingKey }) =>
          h('span.type', code(exchangeName(exchange)), ' → ', code(routingKeyName(routingKey))),
        ),
      ),
      note('plain', group.advice),
      h(
        'div.actions',
        may.operate && (retrying ? act('Retry now', BULK.attempt) : act('Retry all', BULK.retry)),
        may.operate && (retrying ? act('Cancel all', BULK.cancel) : act('Discard all', BULK.discard)),
        h('a.more.row-link', { href: link('messages', filter) }, 'Show the messages'),
      ),
    ),
  );
}
