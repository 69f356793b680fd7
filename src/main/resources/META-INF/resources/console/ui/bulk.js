// An action on everything that matches a filter: first the count, then the question, then the progress.
import { call, get } from '../lib/api.js';
import { fill, h } from '../lib/dom.js';
import { count, messages } from '../lib/numbers.js';
import { beat } from '../lib/pulse.js';
import { dialog, field, form, row, timeInput, zoneField } from './forms.js';
import { button, note } from './parts.js';

export const BULK = {
  release: {
    route: 'release',
    verb: 'Release',
    done: 'Released',
    icon: 'send',
    kind: 'danger',
    effect: 'They become due at once, whatever their start. This cannot be undone.',
  },
  attempt: {
    route: 'release',
    verb: 'Retry',
    done: 'Retried',
    icon: 'retry',
    effect: 'They are tried at once, instead of at their next attempt.',
  },
  reschedule: {
    route: 'reschedule',
    verb: 'Reschedule',
    done: 'Rescheduled',
    icon: 'clock',
    effect: 'They all get this start, this end, or both.',
    fields: windowFields,
  },
  retry: {
    route: 'retry',
    verb: 'Retry',
    done: 'Retried',
    icon: 'retry',
    effect: 'Each is checked anew and scheduled again. One whose start has passed leaves at once.',
  },
  cancel: {
    route: 'cancel',
    verb: 'Cancel',
    done: 'Cancelled',
    icon: 'stop',
    kind: 'danger',
    effect: 'They will not be sent. This cannot be undone.',
  },
  discard: {
    route: 'cancel',
    verb: 'Discard',
    done: 'Discarded',
    icon: 'stop',
    kind: 'danger',
    effect: 'They become cancelled and can no longer be retried.',
  },
};

function windowFields() {
  return [row(field('New start', timeInput('visibleFrom')), field('New end', timeInput('visibleTo'))), zoneField()];
}

/** Sends the request in short slices, each going on from the last, and reports the totals after each. */
async function inSlices(route, request, signal, report) {
  const total = { matched: 0, changed: 0, refused: new Map(), next: null };
  do {
    // A slice that has begun is awaited, so that the totals are true even after a stop.
    const slice = await call('POST', `messages/${route}`, {
      body: { ...request, cursor: total.next, timeLimit: '500ms' },
    });
    total.matched += slice.matched;
    total.changed += slice.changed;
    total.next = slice.next;
    Object.entries(slice.refused).forEach(([reason, n]) =>
      total.refused.set(reason, n + (total.refused.get(reason) ?? 0)),
    );
    report(total);
  } while (total.next && !signal.aborted);
  return total;
}

/** The totals know how many are in a state; any other filter is counted by a dry run. */
async function countMatches(filter, signal, report) {
  const { state, tenant, ...others } = filter;
  if (Object.keys(others).length === 0) return (await get('stats', { tenant })).counts[state];
  return (await inSlices('cancel', { filter, dryRun: true }, signal, report)).matched;
}

/** The filter names a state. `afterwards` is called when the dialog closes, if the action was begun. */
export async function bulkDialog(action, filter, afterwards) {
  const tally = h('p.tally-line', { role: 'status' }, 'Counting…');
  let expected;
  const submit = async (values) => {
    element.signal.addEventListener('abort', afterwards);
    await run(action, { filter, ...values }, expected, question, element);
  };
  const question = form(
    { action: action.verb, kind: action.kind, submit, besides: button('Close', { onclick: () => element.close() }) },
    h('div', tally, h('p', action.effect)),
    action.fields?.(),
  );
  const confirm = question.querySelector('[type=submit]');
  confirm.disabled = true;
  const element = dialog(`${action.verb} all that match`, question);
  try {
    expected = await countMatches(filter, element.signal, ({ matched }) => fill(tally, `Counting… ${count(matched)}`));
    fill(
      tally,
      h('strong', count(expected)),
      ` ${filter.state} ${expected === 1 ? 'message matches' : 'messages match'}`,
    );
    fill(confirm, `${action.verb} ${messages(expected)}`);
    confirm.disabled = expected === 0;
  } catch (problem) {
    tally.replaceWith(note('bad', problem.message));
  }
}

async function run(action, request, expected, question, element) {
  const stop = new AbortController();
  const line = h('p.tally-line', { role: 'status' }, 'Starting…');
  const bar = h('progress', { max: expected, value: 0, 'aria-label': 'Progress' });
  const details = h('div.fields');
  const leave = button('Stop', { onclick: () => stop.abort() });
  const progress = h('div.progress', h('div.fields', line, bar, details), h('footer.actions', leave));
  question.hidden = true;
  question.after(progress);
  leave.focus();
  let begun = false;
  try {
    const total = await inSlices(
      action.route,
      request,
      AbortSignal.any([stop.signal, element.signal]),
      ({ matched, changed }) => {
        begun = true;
        bar.value = matched;
        fill(line, `${action.done} `, h('strong', count(changed)), ` of ${count(Math.max(expected, matched))}…`);
      },
    );
    if (!total.next) bar.value = expected;
    fill(line, total.next && 'Stopped. ', `${action.done} `, h('strong', messages(total.changed)), '.');
    fill(
      details,
      [...total.refused].map(([reason, n]) =>
        note('warn', h('strong', `${count(n)} left as ${n === 1 ? 'it was' : 'they were'}: `), reason),
      ),
    );
  } catch (problem) {
    if (!begun) {
      progress.remove();
      question.hidden = false;
      throw problem;
    }
    fill(details, note('bad', `${problem.message} It is safe to run this again.`));
  }
  const close = button('Done', { kind: 'primary', onclick: () => element.close() });
  leave.replaceWith(close);
  close.focus();
  beat();
}
