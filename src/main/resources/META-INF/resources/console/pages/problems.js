import { BULK } from '../bulk/actions.js';
import { bulkDialog } from '../bulk/dialog.js';
import { get } from '../lib/api.js';
import { h, repaint } from '../lib/dom.js';
import { count } from '../lib/numbers.js';
import { USUAL_WAIT } from '../lib/poll.js';
import { onPulse } from '../lib/pulse.js';
import { link } from '../lib/router.js';
import { hasSeveralHosts, may } from '../lib/session.js';
import { fromNow, now } from '../lib/time.js';
import { button, card, code, empty, heading, note, region } from '../ui/parts.js';
import { exchangeName, exchangeOn, routingKeyName, stateBadge } from '../ui/records.js';

export function problemsPage({ signal }) {
  const render = ({ items, complete }) => [
    items.map((group) => cause(group, list.refresh)),
    !complete && note('plain', 'There are more causes than are shown. They appear as these are dealt with.'),
    complete &&
      items.length === 0 &&
      card({}, empty('check', 'Nothing has gone wrong', 'No message has failed, been rejected or is being retried.')),
  ];
  const list = region({ load: () => get('problems', {}, signal), render, wait: USUAL_WAIT, signal });
  const stuck = h('div.trouble.stack');
  onPulse(({ status }) => repaint(stuck, status?.stuck.map(stuckDestination)), signal);
  return h(
    'div.stack.problems',
    heading('Problems', 'Stuck destinations, and failed, rejected and retrying messages by cause.'),
    stuck,
    list,
  );
}

const goingTo = ({ vhost, exchange, routingKey }) => ({
  ...(hasSeveralHosts() && { vhost }),
  exchange: exchangeName(exchange),
  routingKey,
});

const stuckDestination = ({ vhost, exchange, routingKey, reason, nextProbeAt }) =>
  note(
    'warn',
    h('strong', code(routingKeyName(routingKey)), ' on ', code(exchangeOn({ exchange, vhost })), ' is stuck: '),
    `${reason}.`,
    h(
      'p',
      'Its messages wait in order, and other destinations are not held up. Embargo tries one again ',
      Date.parse(nextProbeAt) > now() ? fromNow(nextProbeAt) : 'now',
      '. ',
      h(
        'a',
        { href: link('messages', { state: 'scheduled', ...goingTo({ vhost, exchange, routingKey }) }) },
        'Show what waits',
      ),
    ),
  );

function cause(group, refresh) {
  const filter = { state: group.state, cause: group.cause };
  const remedies = !may.operate
    ? []
    : group.state === 'scheduled'
      ? [BULK.correct, BULK.attempt, BULK.cancel]
      : [BULK.correct, BULK.retry, BULK.discard];
  const unlisted = group.destinationCount - group.destinations.length;
  const share = ({ vhost, exchange, routingKey, count: n }) => {
    const own = { ...filter, ...goingTo({ vhost, exchange, routingKey }) };
    const act = (action) =>
      button(action.verb, {
        kind: 'link',
        'aria-label': `${action.verb} those to ${routingKeyName(routingKey)}`,
        onclick: () => bulkDialog(action, own, refresh),
      });
    return h(
      'li',
      h('strong', count(n)),
      h(
        'a',
        { href: link('messages', own) },
        code(routingKeyName(routingKey)),
        h('span.second', ' on ', h('bdi', exchangeOn({ exchange, vhost }))),
      ),
      group.destinationCount > 1 && h('div.actions', remedies.map(act)),
    );
  };
  return h(
    'section.card.cause',
    h('div.amount', h('strong', count(group.count), group.more && '+'), stateBadge(group)),
    h(
      'div.story',
      h('h2', group.reason),
      h(
        'ol.shares',
        group.destinations.map(share),
        unlisted > 0 &&
          h('li.second', `And ${count(unlisted)} more ${unlisted === 1 ? 'destination' : 'destinations'}`),
      ),
      note('plain', group.advice),
      h(
        'div.actions',
        remedies.map((action) =>
          button(`${action.verb} all`, { icon: action.icon, onclick: () => bulkDialog(action, filter, refresh) }),
        ),
        h('a.more.row-link', { href: link('messages', filter) }, 'Show the messages'),
      ),
    ),
  );
}
