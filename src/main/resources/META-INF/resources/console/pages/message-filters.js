// The filters of the list of messages. Their names in the address are the API's.
import { h } from '../lib/dom.js';
import { go, link } from '../lib/router.js';
import { dateTime, shownZone, wallTime } from '../lib/time.js';
import { field, formDialog, input, row, timeInput } from '../ui/forms.js';
import { icon } from '../ui/icons.js';

const TEXTS = new Map([
  ['routingKey', 'Routing key'],
  ['exchange', 'Exchange'],
  ['keyPrefix', 'Key begins with'],
  ['tenant', 'Tenant'],
  ['type', 'Type'],
  ['appId', 'Application'],
]);
const TIMES = new Map([
  ['dueAfter', 'Due after'],
  ['dueBefore', 'Due before'],
]);
const LABELS = new Map([...TEXTS, ...TIMES, ['search', 'Search'], ['cause', 'Cause']]);

/** A bound that begins an interval is a millisecond before it, and reads better as the round time. */
const rounded = (text) => Math.round(Date.parse(text) / 1000) * 1000;

export function chips(filter) {
  return Object.entries(filter)
    .filter(([name]) => name !== 'state')
    .map(([name, value]) =>
      h(
        'a.chip',
        { href: link('messages', { ...filter, [name]: null }), title: 'Remove this filter' },
        h('span.second', LABELS.get(name) ?? name),
        h('bdi', TIMES.has(name) && rounded(value) ? dateTime(rounded(value)) : value),
        icon('close'),
      ),
    );
}

export function filterDialog(filter) {
  const bounds = [...TIMES].map(([name, label]) => {
    const control = timeInput(name, { value: rounded(filter[name]) ? wallTime(rounded(filter[name])) : null });
    return { name, label, control, was: control.value };
  });
  const submit = async (values) => {
    const changed = { ...filter };
    TEXTS.forEach((label, name) => (changed[name] = values[name]));
    // Without an offset, a browser reads a time in its own zone.
    const instant = (wall) => new Date(shownZone() === 'UTC' ? `${wall}Z` : wall).toISOString();
    bounds
      .filter(({ control, was }) => control.value !== was)
      .forEach(({ name }) => (changed[name] = values[name] && instant(values[name])));
    go(link('messages', changed));
  };
  formDialog(
    'Filter messages',
    { action: 'Apply', submit },
    row([...TEXTS].map(([name, label]) => field(label, input(name, { value: filter[name] })))),
    row(bounds.map(({ label, control }) => field(label, control, shownZone()))),
  );
}
