import { call, get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, inHandyUnit, per, SECONDS_IN } from '../lib/numbers.js';
import { USUAL_WAIT } from '../lib/poll.js';
import { may } from '../lib/session.js';
import { fromNow } from '../lib/time.js';
import { attempt, checkbox, field, formDialog, input, row, select } from '../ui/forms.js';
import { badge, button, card, empty, heading, iconButton, region, table, toast, twoLines } from '../ui/parts.js';
import { exchangeName, routingKeyName } from '../ui/records.js';

export function destinationsPage({ signal }) {
  const refresh = () => list.refresh();
  const add = () =>
    may.operate && button('Pause or limit', { icon: 'plus', onclick: () => settingsDialog(null, refresh) });
  const render = ({ items }) =>
    items.length
      ? table(
          'settings',
          ['Destination', 'Release', 'Held back', 'Actions'],
          items.map((destination) => cells(destination, refresh)),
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
    heading('Destinations', 'Pauses and rate limits, for an exchange or for one routing key on it.', add()),
    card({}, list),
  );
}

const save = ({ exchange, routingKey }, { paused, perSecond, acceptUnroutable }) =>
  call('PUT', 'destinations', { query: { exchange, routingKey }, body: { paused, perSecond, acceptUnroutable } });

const nameOf = ({ routingKey }) => (routingKey == null ? 'Every routing key' : routingKeyName(routingKey));

function cells(destination, refresh) {
  const { exchange, routingKey, paused, perSecond, acceptUnroutable, backlog } = destination;
  const [amount, unit] = inHandyUnit(perSecond ?? 0);
  const settings = [perSecond && `At most ${count(amount)} ${per(unit)}`, acceptUnroutable && 'Needs no queue']
    .filter(Boolean)
    .join(' · ');
  const remove = async () => {
    await call('DELETE', 'destinations', { query: { exchange, routingKey } });
    toast('Removed.');
    refresh();
  };
  return [
    twoLines(h('bdi', nameOf(destination)), exchangeName(exchange)),
    twoLines(
      paused ? badge('warn', 'Paused') : perSecond ? badge('accent', 'Limited') : badge('good', 'Flowing'),
      settings,
    ),
    backlog?.waiting ? heldBack(backlog) : h('span.second', 'Nothing is held'),
    may.operate &&
      h(
        'div.actions',
        button(paused ? 'Resume' : 'Pause', {
          icon: paused ? 'play' : 'pause',
          onclick: () =>
            attempt(save(destination, { ...destination, paused: !paused }), paused ? 'Resumed.' : 'Paused.').then(
              refresh,
            ),
        }),
        iconButton(`Edit ${nameOf(destination)}`, 'edit', () => settingsDialog(destination, refresh)),
        iconButton(`Remove the settings of ${nameOf(destination)}`, 'trash', () =>
          formDialog(
            'Remove the settings?',
            { action: 'Remove', kind: 'danger', submit: remove },
            h('p', 'Whatever they hold back leaves at full speed.'),
          ),
        ),
      ),
  ];
}

const heldBack = ({ waiting, estimated, throughAt, expiring }) =>
  twoLines(
    `${estimated ? 'About ' : ''}${count(waiting)} due`,
    throughAt
      ? ['Through ', fromNow(throughAt), expiring > 0 && h('div', `${count(expiring)} will expire first`)]
      : 'Until it is resumed',
  );

function settingsDialog(old, saved) {
  const [amount, unit] = old?.perSecond ? inHandyUnit(old.perSecond) : [null, 'second'];
  const submit = async (values) => {
    const perSecond = values.perSecond === undefined ? null : values.perSecond / SECONDS_IN[values.unit];
    await save(old ?? values, {
      paused: 'paused' in values,
      perSecond,
      acceptUnroutable: 'acceptUnroutable' in values,
    });
    toast('Saved.');
    saved();
  };
  formDialog(
    old ? `Edit ${nameOf(old)}` : 'Pause or limit a destination',
    { action: 'Save', submit },
    !old &&
      row(
        field('Routing key', input('routingKey', { placeholder: 'Every routing key' }), 'Exact, not a pattern.'),
        field('Exchange', input('exchange', { placeholder: 'The outbound exchange' })),
      ),
    row(
      field('At most', input('perSecond', { type: 'number', step: 'any', value: amount, placeholder: 'No limit' })),
      field(
        'Messages',
        select(
          'unit',
          Object.keys(SECONDS_IN).map((name) => [name, per(name)]),
          unit,
        ),
      ),
    ),
    checkbox('paused', old?.paused, 'Paused', 'Messages are still taken in, and their windows still close.'),
    checkbox(
      'acceptUnroutable',
      old?.acceptUnroutable,
      'Needs no queue',
      'A message that no queue is bound for counts as delivered.',
    ),
  );
}
