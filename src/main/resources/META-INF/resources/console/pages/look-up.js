// For a producer, who may not list messages but may ask for one by its id or key.
import { get, nullIfMissing } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { session } from '../lib/session.js';
import { card, empty, heading, region } from '../ui/parts.js';
import { recordTable } from '../ui/records.js';

export function lookUpPage({ query: { search }, signal }) {
  const find = (route, query) => get(`${route}/${encodeURIComponent(search)}`, query, signal).catch(nullIfMissing);
  const load = async () =>
    (search
      ? await Promise.all([
          /^\d+$/.test(search) && find('messages'),
          ...session.me.vhosts.map((vhost) => find('keys', { vhost })),
        ])
      : []
    ).filter(Boolean);
  const render = (found) =>
    found.length
      ? recordTable(found)
      : empty(
          'search',
          search ? 'No message has that id or key' : 'Look up a message',
          'As a producer, you can search for an id or a key in the box above.',
        );
  return h('div.stack', heading('Messages'), card({}, region({ load, render, signal })));
}
