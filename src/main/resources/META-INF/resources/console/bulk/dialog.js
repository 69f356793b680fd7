// An action on everything that matches a filter: first the count, then the question, then the progress.
import { inWords } from '../forms/errors.js';
import { form } from '../forms/form.js';
import { fill, h } from '../lib/dom.js';
import { count, messages } from '../lib/numbers.js';
import { beat } from '../lib/pulse.js';
import { link } from '../lib/router.js';
import { dialog } from '../ui/dialog.js';
import { scope } from '../ui/filters.js';
import { button, note } from '../ui/parts.js';
import { inSlices } from './slices.js';
import { prepareUndo } from './undo.js';

const CLOSING_EVENT = 'embargo.closed';

const refusals = (question, refused, verb) =>
  [...refused].map(([message, n]) => [h('strong', `${count(n)} ${verb(n)}: `), inWords(question, { message })]);

const sumOf = (refused) => [...refused.values()].reduce((sum, n) => sum + n, 0);

/** The filter names a state. `afterwards` is called when the dialog closes, if the action was begun. */
export async function bulkDialog(action, filter, afterwards) {
  const [tally, spared] = [h('p.tally-line', { role: 'status' }, 'Counting…'), h('div.trouble')];
  const inputs = action.inputs?.();
  const requestOf = (values) => ({ filter, ...inputs?.request(values) });
  const isMove = action.route === 'reschedule';
  let expected;
  const submit = async (values) => {
    element.signal.addEventListener('abort', afterwards);
    await run(action, requestOf(values), expected, question, element);
  };
  const question = form(
    {
      action: action.verb,
      kind: action.kind,
      draft: inputs && `${action.verb} ${JSON.stringify(filter)}`,
      submit,
      review: isMove ? movesReview(requestOf, () => ({ question, signal: element.signal })) : undefined,
      // A move asks again if it would send anything earlier. With any other action, a second Enter must do no harm.
      besides: button('Close', { onclick: () => element.close(), autofocus: !isMove }),
    },
    h('div', tally, scope(filter), h('p', action.effect)),
    spared,
    inputs?.fields,
  );
  const confirm = question.querySelector('[type=submit]');
  confirm.disabled = true;
  const element = dialog(`${action.verb} all that match`, question);
  // A move's dry run needs its fields. It passes over the same messages as a cancel's.
  const counted = async (among, report) =>
    (await inSlices(isMove ? 'cancel' : action.route, { filter: among, dryRun: true }, element.signal, report)).matched;
  try {
    expected = await counted(filter, ({ matched }) => fill(tally, `Counting… ${count(matched)}`));
    fill(tally, h('strong', count(expected)), ` ${filter.state} ${expected === 1 ? 'message' : 'messages'}`);
    fill(confirm, `${action.verb} ${isMove ? 'them' : messages(expected)}`);
    confirm.disabled = expected === 0;
    if (filter.state === 'scheduled' && !filter.type && !filter.messageId) {
      const closingEvents = { ...filter, type: CLOSING_EVENT };
      fill(spared, sparedNote(await counted(closingEvents), closingEvents));
    }
  } catch (problem) {
    fill(spared, note('bad', problem.message));
  }
}

const sparedNote = (n, filter) =>
  n > 0 &&
  note(
    'plain',
    `The filter also matches ${count(n)} closing ${n === 1 ? 'event, which is' : 'events, which are'} left alone. `,
    h('a', { href: link('messages', filter) }, 'List those alone, to act on them'),
  );

/** A dry run says what a move would do. Only the latest goes on, since one can take long. */
function movesReview(requestOf, opened) {
  let latest;
  return async (values, changed, typing) => {
    if (typing && changed.size === 0) return {};
    const { question, signal } = opened();
    const request = { ...requestOf(values), dryRun: true };
    latest?.abort();
    const own = new AbortController();
    latest = typing ? own : null;
    const { matched, earlier, atOnce, refused, next } = await inSlices(
      'reschedule',
      request,
      AbortSignal.any([own.signal, signal]),
    );
    if (next) throw new Error('The count was cut short.');
    const changing = matched - sumOf(refused);
    return {
      outlook: [
        h('p', `${messages(changing)} will change. `, earlier === 0 && 'None leaves earlier than planned.'),
        earlier > 0 &&
          h(
            'p',
            h('strong', `${count(earlier)} will leave earlier than planned`),
            atOnce > 0 && [', ', h('strong', `${count(atOnce)} of them at once`)],
            request.filter.state === 'scheduled' ? '.' : ', when they are retried.',
          ),
        refusals(question, refused, () => 'will not').map((line) => h('p', line)),
      ],
      question: earlier > 0 && {
        title: atOnce > 0 ? 'Send them now?' : 'Send them earlier?',
        action: atOnce > 0 ? `Send ${count(atOnce)} at once` : `Move ${count(earlier)} earlier`,
      },
    };
  };
}

const asTheyWere = (n) => `left as ${n === 1 ? 'it was' : 'they were'}`;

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
    const undoLink = action.route === 'cancel' && (await prepareUndo(request.filter));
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
    const unexplained = total.next ? 0 : expected - total.changed - sumOf(total.refused);
    fill(
      details,
      refusals(question, total.refused, asTheyWere).map((text) => note('warn', text)),
      unexplained > 0 && note('plain', `${count(unexplained)} needed no change, or no longer matched.`),
      total.changed > 0 && undoLink && (await undoLink()),
    );
  } catch (problem) {
    if (!begun) {
      progress.remove();
      question.hidden = false;
      throw problem;
    }
    fill(
      details,
      note(
        'bad',
        `${problem.message} ${request.actionId ? 'It has been done in part.' : 'It is safe to run this again.'}`,
      ),
    );
  }
  const close = button('Done', { kind: 'primary', onclick: () => element.close() });
  leave.replaceWith(close);
  close.focus();
  beat();
}
