import { BULK } from '../bulk/actions.js';
import { bulkDialog } from '../bulk/dialog.js';
import { exportDialog } from '../bulk/export.js';
import { get } from '../lib/api.js';
import { h, repaint } from '../lib/dom.js';
import { compact, count, messages } from '../lib/numbers.js';
import { onPulse } from '../lib/pulse.js';
import { link } from '../lib/router.js';
import { may } from '../lib/session.js';
import { chips, filterDialog } from '../ui/filters.js';
import { button, card, empty, heading, iconButton, region } from '../ui/parts.js';
import { capital, recordTable } from '../ui/records.js';

const PAGE_SIZE = 25;

const STATES = new Map([
  ['scheduled', [BULK.release, BULK.reschedule, BULK.cancel]],
  ['delivered', [BULK.replay]],
  ['failed', [BULK.correct, BULK.retry, BULK.discard]],
  ['rejected', [BULK.correct, BULK.retry, BULK.discard]],
  ['expired', [BULK.correct, BULK.retry]],
  ['cancelled', [BULK.restore]],
  ['replaced', []],
]);

/** A cursor only leads forwards, so this remembers the page that each page was reached from. */
const pageBefore = new Map();

export function messagesPage({ query, signal }) {
  const { cursor, ...filter } = query;
  const { state, ...narrowing } = filter;
  const narrowed = Object.keys(narrowing).length > 0;
  const total = h('span.second.matches', { role: 'status' });
  // Counting can take longer than the page, which need not wait for it.
  const countAll = () =>
    get('messages', { ...filter, limit: 1, total: true }, signal).then(
      ({ total: { count: n, more } }) => repaint(total, more ? `At least ${count(n)} match` : `${messages(n)} in all`),
      () => repaint(total),
    );
  const list = region({
    load: () => get('messages', { ...query, limit: PAGE_SIZE }, signal).finally(countAll),
    render: (page) => [
      page.items.length ? recordTable(page.items) : nothing(page, query, narrowed),
      pager(page, filter, cursor),
    ],
    signal,
  });
  const actions = may.operate ? (STATES.get(state) ?? []) : [];
  return h(
    'div.stack',
    heading('Messages', 'What is waiting, and what has ended.'),
    tabs(state, narrowing, signal),
    card(
      {},
      h(
        'div.toolbar',
        h(
          'div.actions',
          button('Filter', { icon: 'filter', onclick: () => filterDialog(filter) }),
          chips(filter),
          total,
        ),
        h(
          'div.actions.bulk',
          actions.map((action) =>
            button(`${action.verb} all`, {
              icon: action.icon,
              onclick: () => bulkDialog(action, filter, list.refresh),
            }),
          ),
        ),
        may.operate && iconButton('Export', 'download', () => exportDialog(filter)),
        iconButton('Refresh', 'retry', list.refresh),
      ),
      list,
    ),
  );
}

function tabs(current, narrowing, signal) {
  const tallies = new Map([...STATES.keys()].map((state) => [state, h('span.tally')]));
  // The totals know nothing of filters.
  if (Object.keys(narrowing).length === 0) {
    onPulse(
      ({ stats }) => stats && tallies.forEach((tally, state) => repaint(tally, compact(stats.counts[state]))),
      signal,
    );
  }
  const tab = (state) =>
    h(
      'a',
      { href: link('messages', { state, ...narrowing }), 'aria-current': state === current },
      capital(state ?? 'all'),
      tallies.get(state),
    );
  const strip = h('nav.tabs', { 'aria-label': 'State' }, [undefined, ...STATES.keys()].map(tab));
  // On a phone the strip scrolls.
  requestAnimationFrame(() =>
    strip.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' }),
  );
  return strip;
}

function nothing({ next }, { state, search, cursor }, narrowed) {
  if (next) {
    return empty(
      'search',
      'No match so far',
      'One request looks at a limited number of messages. Look further, or narrow the search by a state, a key or a due time.',
    );
  }
  if (cursor) return empty('list', 'There are no more', 'The last match was on an earlier page.');
  if (search) {
    return empty(
      'search',
      'No message matches',
      'The search is for a whole id, key, message id or correlation id. A message that has ended is kept only for a while.',
      button('Look for keys that begin with it', { href: link('messages', { state, keyPrefix: search }) }),
    );
  }
  if (narrowed)
    return empty(
      'filter',
      'No message matches',
      'Filters match exactly.',
      button('Clear the filters', { href: link('messages', { state }) }),
    );
  if (state && state !== 'scheduled')
    return empty('list', `No ${state} messages`, 'Any that end this way will be listed here.');
  return empty(
    'list',
    state ? 'Nothing is waiting' : 'No messages yet',
    'Whatever is scheduled over AMQP, REST or an outbox shows up here.',
    may.write && button('Schedule a message', { href: link('new') }),
  );
}

function pager({ items, next }, filter, cursor) {
  if (!next && !cursor) return null;
  const page = (at) => link('messages', { ...filter, cursor: at });
  if (next) pageBefore.set(page(next), page(cursor));
  const before = pageBefore.get(page(cursor));
  const top = () => scrollTo(0, 0);
  return h(
    'footer.pager',
    h('span.second', `${messages(items.length)} on this page`),
    h(
      'div.actions',
      cursor && button(before ? 'Previous' : 'First page', { href: before ?? page(null), icon: 'back', onclick: top }),
      next &&
        button(items.length < PAGE_SIZE ? 'Look further' : 'Next', { href: page(next), icon: 'forward', onclick: top }),
    ),
  );
}
