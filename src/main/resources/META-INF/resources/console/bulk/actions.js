// The actions on everything that matches a filter. One with `inputs` gives its fields, and its request for their values.
import { checkbox, durationInput, field, input, panels, row, select } from '../forms/controls.js';
import { timeFields } from '../forms/time-fields.js';
import { Problem } from '../lib/api.js';

/** Unless it has a new id, the service takes the same request for a repeat, and passes over what it has reached. */
function again(label) {
  const actionId = crypto.getRandomValues(new Uint32Array(4)).join('-');
  return { box: checkbox('again', false, label), id: (values) => (values.again ? actionId : undefined) };
}

function stated(request) {
  if (Object.values(request).some(Boolean)) return request;
  throw new Problem('Fill in what is to change.');
}

function rescheduling() {
  const how = select('how', [
    ['later', 'Later by'],
    ['earlier', 'Earlier by'],
    ['fixed', 'To one start or end for all'],
  ]);
  const times = timeFields();
  const repeat = again('Also those that the same shift has moved before');
  return {
    fields: [
      row(
        field('Move them', how),
        panels(how, { 'later earlier': field('Shift', durationInput('shift', { required: true })) }),
      ),
      panels(how, {
        'later earlier': repeat.box,
        fixed: [row(times.start('New start', 'visibleFrom'), times.end('New end', 'visibleTo')), times.zoneField()],
      }),
    ],
    request({ how: way, shift, visibleFrom, visibleTo, zone, ...values }) {
      if (way === 'fixed') return { ...stated({ visibleFrom, visibleTo }), zone };
      if (!shift) return stated({});
      return { shift: way === 'earlier' ? `-${shift.replace(/^[-−–]/, '')}` : shift, actionId: repeat.id(values) };
    },
  };
}

function correcting() {
  const times = timeFields();
  const asItIs = { placeholder: 'As it is' };
  return {
    fields: [
      row(field('New routing key', input('routingKey', asItIs)), field('New exchange', input('exchange', asItIs))),
      row(times.start('New start', 'visibleFrom', asItIs), times.end('New end', 'visibleTo', asItIs)),
      times.zoneField(),
    ],
    request: ({ zone, ...changes }) => ({ ...stated(changes), zone }),
  };
}

function replaying() {
  const repeat = again('Also those that the same replay has sent before');
  return {
    fields: [replayFields(), repeat.box],
    request: (values) => ({ newMessageId: values.newMessageId, queue: values.queue, actionId: repeat.id(values) }),
  };
}

export const replayFields = () => [
  field('Only to this queue', input('queue'), 'Empty means the same destination as before.'),
  checkbox(
    'newMessageId',
    false,
    'With a new message id',
    'A consumer that drops duplicates would otherwise ignore it.',
  ),
];

const action = (route, verb, done, icon, effect, more) => ({ route, verb, done, icon, effect, ...more });
const danger = { kind: 'danger' };

export const BULK = {
  release: action(
    'release',
    'Release',
    'Released',
    'send',
    'They become due at once, whatever their start. This cannot be undone.',
    danger,
  ),
  attempt: action('release', 'Retry', 'Retried', 'retry', 'They are tried at once, instead of at their next attempt.'),
  reschedule: action(
    'reschedule',
    'Reschedule',
    'Rescheduled',
    'clock',
    'A shift moves the start and the end of each, so they keep their order and their gaps.',
    { inputs: rescheduling },
  ),
  correct: action(
    'reschedule',
    'Correct',
    'Corrected',
    'edit',
    'They all get what you fill in. Those that have failed, were rejected or have expired then still need a retry.',
    { inputs: correcting },
  ),
  retry: action(
    'retry',
    'Retry',
    'Retried',
    'retry',
    'Each is checked anew and scheduled again. One whose start has passed leaves at once.',
  ),
  cancel: action('cancel', 'Cancel', 'Cancelled', 'stop', 'They will not be sent.', danger),
  discard: action(
    'cancel',
    'Discard',
    'Discarded',
    'stop',
    'They become cancelled and no longer count as problems.',
    danger,
  ),
  restore: action(
    'restore',
    'Restore',
    'Restored',
    'undo',
    'Their cancels are undone. One whose start has passed leaves at once. One that was discarded is a problem again.',
    danger,
  ),
  replay: action(
    'replay',
    'Replay',
    'Replayed',
    'repeat',
    'They are sent again at once, in their first order. What has closed, been corrected or been taken down is left out.',
    { ...danger, inputs: replaying },
  ),
};
