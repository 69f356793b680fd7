// The filters of the list of messages. Their names in the address are the API's.
import { hostField } from '../forms/content-fields.js';
import { field, input, row } from '../forms/controls.js';
import { formDialog } from '../forms/form.js';
import { instantIn, timeFields } from '../forms/time-fields.js';
import { h } from '../lib/dom.js';
import { go, link } from '../lib/router.js';
import { dateTime } from '../lib/time.js';
import { icon } from './icons.js';

const TEXTS = new Map([
  ['routingKey', 'Routing key'],
  ['exchange', 'Exchange'],
  ['keyPrefix', 'Key begins with'],
  ['tenant', 'Tenant'],
  ['type', 'Type'],
  ['appId', 'Application'],
]);
const TIMES = new Map([
  ['dueFrom', 'Due from'],
  ['dueBefore', 'Due before'],
  ['endedAfter', 'Ended after'],
  ['endedBefore', 'Ended before'],
]);
const LABELS = new Map([
  ...TEXTS,
  ...TIMES,
  ['vhost', 'Virtual host'],
  ['search', 'Search'],
  ['cause', 'Cause'],
  ['schedule', 'Schedule'],
  ['key', 'Key'],
  ['correlationId', 'Correlation id'],
]);

const instantOf = (text) => (Date.parse(text) ? text : undefined);

/** A filter's names and values in words, without its state. */
const termsOf = (filter) =>
  Object.entries(filter)
    .filter(([name, value]) => name !== 'state' && value != null)
    .map(([name, value]) => ({
      name,
      label: LABELS.get(name) ?? name,
      text: TIMES.has(name) && instantOf(value) ? dateTime(value) : value,
    }));

/** What an action applies to. A cause is only a hash, which tells a person nothing. */
export const scope = (filter) =>
  h(
    'p.places',
    termsOf(filter)
      .filter(({ name }) => name !== 'cause')
      .map(({ label, text }) => h('span.type', `${label}: `, h('bdi', text))),
  );

export const chips = (filter) =>
  termsOf(filter).map(({ name, label, text }) =>
    h(
      'a.chip',
      { href: link('messages', { ...filter, [name]: null }), title: 'Remove this filter' },
      h('span.second', label),
      h('bdi', text),
      icon('close'),
    ),
  );

export function filterDialog(filter) {
  const submit = async (values, changed) => {
    const wanted = { ...filter };
    for (const name of changed) {
      if (TEXTS.has(name) || name === 'vhost') wanted[name] = values[name];
      if (TIMES.has(name)) wanted[name] = await instantIn(name, values);
    }
    go(link('messages', wanted));
  };
  const times = timeFields();
  formDialog(
    'Filter messages',
    { action: 'Apply', submit },
    row([...TEXTS].map(([name, label]) => field(label, input(name, { value: filter[name] })))),
    row([...TIMES].map(([name, label]) => times.start(label, name, { instant: instantOf(filter[name]) }))),
    row(times.zoneField(), hostField(filter.vhost, ['', 'Any'])),
  );
}
