import {
  bodyField,
  contentOf,
  destinationFields,
  formatField,
  hostField,
  objectField,
} from '../forms/content-fields.js';
import { durationInput, field, folded, input, panels, row, select } from '../forms/controls.js';
import { form } from '../forms/form.js';
import { closing, leavesAtOnce, leaving, timeIn } from '../forms/outlook.js';
import { timeFields } from '../forms/time-fields.js';
import { call, Problem, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { go, link } from '../lib/router.js';
import { may } from '../lib/session.js';
import { card, code, heading, note, toast } from '../ui/parts.js';
import { routingKeyName } from '../ui/records.js';

/** The key and the text of a request whose reply has not come. */
const UNANSWERED = 'embargo.unanswered';

const group = (title, text, ...fields) =>
  h('section.group', h('div', h('h2', title), h('p', text)), h('div.fields', fields));

export function composePage() {
  const when = select('when', [
    ['time', 'At a time'],
    ['delay', 'After a delay'],
    ['now', 'Now'],
  ]);
  const times = timeFields();
  const notice =
    sessionStorage.getItem(UNANSWERED) &&
    note('warn', 'Your last attempt got no answer. Send it again to find out: it will not be scheduled twice.');
  return h(
    'div.stack.compose',
    heading('New message', 'It is stored now, and published when its window opens.'),
    card(
      {},
      form(
        { action: 'Schedule', draft: 'new message', review, submit, notice },
        group(
          'Where',
          'Consumers bind their queues to this routing key.',
          destinationFields({}, { autofocus: true }),
          row(hostField()),
        ),
        group(
          'When',
          'It never leaves before its start, nor after its end.',
          row(
            field('Send', when),
            panels(when, {
              time: times.start('Start', 'visibleFrom', { required: true }),
              delay: field('Delay', durationInput('delay', { required: true })),
            }),
          ),
          row(times.zoneField(), times.end('End', 'visibleTo', { hint: 'Empty means never.' })),
        ),
        group('What', 'The body is sent exactly as you type it.', bodyField('', 7), formatField()),
        group(
          'More',
          'All of this is optional.',
          row(
            field('Key', input('key'), 'Replaces the scheduled message with the same key.'),
            may.seeAllTenants && field('Tenant', input('tenant')),
          ),
          folded(
            'Ids, headers and properties',
            false,
            row(field('Message id', input('messageId')), field('Correlation id', input('correlationId'))),
            row(objectField('Headers', 'headers'), objectField('Properties', 'properties')),
            row(field('Closing event', input('onClose'), 'The routing key of a take-down at the end.')),
          ),
        ),
      ),
    ),
  );
}

/** Without its delay of 0, "now" would keep the start of the message under its key. */
const requestOf = ({ when, format, body, headers, properties, ...plain }) => ({
  ...plain,
  ...(when === 'now' && { delay: 0 }),
  ...contentOf({ format, body, headers, properties }),
});

async function review(values, changed, typing) {
  if (values.when !== 'now' && !values.visibleFrom && !values.delay) return {};
  // When it leaves is worth knowing before the rest has been typed.
  const request = requestOf(
    typing ? { routingKey: '', ...(values.body ? values : { ...values, format: 'text' }) } : values,
  );
  const preview = await call('POST', 'messages/preview', { body: request });
  const { replaces, stands } = preview;
  if (stands)
    return { outlook: h('p', 'It changes nothing: ', named(stands), ' is the same message, or wins over it.') };
  const atOnce = leavesAtOnce(preview);
  return {
    outlook: [
      leaving(preview, values.zone),
      closing(preview, values.zone),
      replaces &&
        h(
          'p',
          h('strong', 'It replaces '),
          named(replaces),
          ', which was to leave on ',
          timeIn(replaces.visibleFrom, values.zone),
          '.',
        ),
    ],
    question: atOnce
      ? { title: 'Send it now?', action: replaces ? 'Replace and send now' : 'Send now' }
      : replaces && { title: 'Replace the waiting message?', action: 'Replace it' },
  };
}

const named = ({ id, routingKey }) => [
  h('a', { href: link(`messages/${id}`) }, `message ${id}`),
  ' to ',
  code(routingKeyName(routingKey)),
];

/** Until a reply has come, every attempt has the same Idempotency-Key, also after a reload. */
async function submit(values) {
  const body = JSON.stringify(requestOf(values));
  const earlier = JSON.parse(sessionStorage.getItem(UNANSWERED));
  const attempt = earlier ?? { key: crypto.getRandomValues(new Uint32Array(4)).join('-'), body };
  sessionStorage.setItem(UNANSWERED, JSON.stringify(attempt));
  const response = await send('POST', 'messages', { body, headers: { 'Idempotency-Key': attempt.key } }).catch(
    (problem) => {
      if (!(problem.status < 500)) {
        throw new Problem(
          `${problem.message} It may have been scheduled. Send it again: it will not be scheduled twice.`,
        );
      }
      if (!earlier || problem.status === 409) sessionStorage.removeItem(UNANSWERED);
      throw problem;
    },
  );
  const { id } = await response.json();
  sessionStorage.removeItem(UNANSWERED);
  if (response.status === 200 && attempt.body !== body) {
    throw new Problem(
      `Your earlier attempt was scheduled as message ${id}, without what you have changed since. Edit that, or send this as a further message.`,
    );
  }
  toast(response.status === 201 ? 'Scheduled.' : 'This message had been scheduled already.');
  go(link(`messages/${id}`));
}
