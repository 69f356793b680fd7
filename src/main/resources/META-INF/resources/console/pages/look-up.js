// For a producer, who may not list messages but may ask for one by its id or key.
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { card, empty, heading, region } from '../ui/parts.js';
import { recordTable } from '../ui/records.js';

export function lookUpPage({ query: { search }, signal }) {
  const find = (route) =>
    get(`${route}/${encodeURIComponent(search)}`, {}, signal).catch((problem) =>
      problem.status === 404 ? null : Promise.reject(problem),
    );
  const load = async () =>
    (search ? await Promise.all([/^\d+$/.test(search) && find('messages'), find('keys')]) : []).filter(Boolean);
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
