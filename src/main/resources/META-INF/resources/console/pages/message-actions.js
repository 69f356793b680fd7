// What can be done to one message. Whatever sends it or stops it asks first.
import { replayFields } from '../bulk/actions.js';
import { confirmDialog } from '../forms/form.js';
import { leaving } from '../forms/outlook.js';
import { call } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { go, link } from '../lib/router.js';
import { may } from '../lib/session.js';
import { now } from '../lib/time.js';
import { button, toast } from '../ui/parts.js';
import { takenDownAt } from '../ui/timeline.js';
import { editDialog } from './message-edit.js';

const isStuck = ({ state }) => state === 'failed' || state === 'rejected';
const isRetriable = (message) => isStuck(message) || message.state === 'expired';

const isOver = (message) =>
  takenDownAt(message) || message.closingEventState === 'replaced' || Date.parse(message.visibleTo) <= now();

const whenItLeaves = ({ visibleFrom }) =>
  visibleFrom
    ? leaving({ at: new Date(now()).toISOString(), visibleFrom })
    : h('p', 'It leaves at the start that it states, or at once if that has passed or it states none.');

const ACTIONS = [
  {
    label: 'Release now',
    icon: 'send',
    offered: ({ state }) => state === 'scheduled' && may.operate,
    effect: () => h('p', 'It becomes due at once, whatever its start. This cannot be undone.'),
    request: ['POST', '/release'],
    done: 'It is due now.',
  },
  {
    label: 'Retry',
    action: 'Retry the message',
    icon: 'retry',
    offered: (message) => isRetriable(message) && may.operate,
    effect: whenItLeaves,
    request: ['POST', '/retry'],
    done: 'Scheduled again.',
  },
  {
    label: 'Cancel',
    action: 'Cancel the message',
    icon: 'stop',
    kind: 'danger',
    offered: ({ state }) => state === 'scheduled',
    effect: ({ closes }) =>
      h('p', closes ? 'The message that it closes will then never be taken down.' : 'It will not be sent.'),
    request: ['DELETE', ''],
    done: 'Cancelled.',
  },
  {
    label: 'Discard',
    action: 'Discard the message',
    icon: 'stop',
    kind: 'danger',
    offered: isStuck,
    effect: () => h('p', 'It becomes cancelled and no longer counts as a problem.'),
    request: ['DELETE', ''],
    done: 'Discarded.',
  },
  {
    label: 'Restore',
    action: 'Restore the message',
    icon: 'undo',
    offered: ({ state }) => state === 'cancelled' && may.operate,
    effect: (message) =>
      message.code === 'discarded'
        ? h('p', 'It is failed or rejected again, as it was, and does not leave until it is retried.')
        : [h('p', 'Its cancel is undone.'), whenItLeaves(message)],
    request: ['POST', '/restore'],
    done: 'Restored.',
  },
  {
    label: 'Replay',
    action: 'Replay the message',
    icon: 'repeat',
    offered: (message) => message.state === 'delivered' && may.operate && !isOver(message),
    effect: () => [h('p', 'It is sent again at once, as a new message that names this one.'), replayFields()],
    request: ['POST', '/replay'],
    done: 'This is the replay.',
  },
  {
    label: 'Take down',
    action: 'Take down the message',
    icon: 'stop',
    kind: 'danger',
    offered: (message) =>
      message.state === 'delivered' && message.closingEventState === 'scheduled' && !takenDownAt(message),
    effect: () => h('p', 'Its closing event is sent now, instead of at the end of its window.'),
    request: ['DELETE', ''],
    done: 'Its closing event is due now.',
  },
];

export function actions(message, changed) {
  const asking = ({ label, action = label, icon, kind, effect, request: [method, path], done }) => {
    const submit = async (values) => {
      const result = await call(method, `messages/${message.id}${path}`, {
        body: Object.keys(values).length ? values : undefined,
      });
      const tooLate = method === 'DELETE' && message.state === 'scheduled' && result.state === 'delivered';
      if (tooLate) toast('It had already left, so it is being taken down.');
      else toast(result.mayHaveLeft ? `${done} A copy may already have left.` : done);
      if (result.id === message.id) changed();
      else go(link(`messages/${result.id}`));
    };
    return button(label, {
      icon,
      onclick: () => confirmDialog({ title: `${action}?`, action, kind, submit }, effect(message)),
    });
  };
  return [
    (message.state === 'scheduled' || isRetriable(message)) &&
      button('Edit', { icon: 'edit', onclick: () => editDialog(message.id, changed) }),
    ACTIONS.filter(({ offered }) => offered(message)).map(asking),
  ];
}
