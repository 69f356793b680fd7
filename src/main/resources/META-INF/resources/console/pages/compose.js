import { send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { go, link } from '../lib/router.js';
import { may } from '../lib/session.js';
import { bodyFields, contentOf, destinationFields, objectField } from '../ui/content-fields.js';
import { field, form, input, panels, row, select, timeInput, zoneField } from '../ui/forms.js';
import { card, heading, toast } from '../ui/parts.js';

const group = (title, text, ...fields) =>
  h('section.group', h('div', h('h2', title), h('p', text)), h('div.fields', fields));

export function composePage() {
  // With an id, sending the form again after a lost reply does not schedule it twice.
  const ownId = `console-${[...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join('')}`;
  const when = select('when', [
    ['time', 'At a time'],
    ['delay', 'After a delay'],
    ['now', 'Now'],
  ]);
  const submit = async ({ when: _, format, body, headers, properties, ...plain }) => {
    const response = await send('POST', 'messages', {
      body: { messageId: ownId, ...plain, ...contentOf({ format, body, headers, properties }) },
    });
    toast(response.status === 201 ? 'Scheduled.' : 'This message had been scheduled already.');
    go(link(`messages/${(await response.json()).id}`));
  };
  return h(
    'div.stack.compose',
    heading('New message', 'It is stored now, and published when its window opens.'),
    card(
      {},
      form(
        { action: 'Schedule', submit },
        group(
          'Where',
          'Consumers bind their queues to this routing key.',
          destinationFields({}, { required: true, autofocus: true }),
        ),
        group(
          'When',
          'It never leaves before its start, nor after its end.',
          row(
            field('Send', when),
            panels(when, {
              time: field('Start', timeInput('visibleFrom', { required: true })),
              delay: field('Delay', input('delay', { required: true, placeholder: '90s, 15m, 2h or 7d' })),
            }),
          ),
          row(zoneField(), field('End', timeInput('visibleTo'), 'Empty means never.')),
        ),
        group('What', 'The body is sent exactly as you type it.', bodyFields(7)),
        group(
          'More',
          'All of this is optional.',
          row(
            field('Key', input('key'), 'Replaces the scheduled message with the same key.'),
            may.seeAllTenants && field('Tenant', input('tenant')),
          ),
          h(
            'details',
            h('summary', 'Ids, headers and properties'),
            h(
              'div.fields',
              row(field('Message id', input('messageId')), field('Correlation id', input('correlationId'))),
              row(objectField('Headers', 'headers'), objectField('Properties', 'properties')),
              row(field('Closing event', input('onClose'), 'The routing key of a take-down at the end.')),
            ),
          ),
        ),
      ),
    ),
  );
}
