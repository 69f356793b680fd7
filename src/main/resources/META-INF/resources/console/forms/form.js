// The one form behind every create and edit. It keeps a draft, says what saving would do, asks before what cannot be
// undone, and puts each refusal at its field.
import { fill, h } from '../lib/dom.js';
import { afterTyping } from '../lib/poll.js';
import { dialog } from '../ui/dialog.js';
import { button, note, toast } from '../ui/parts.js';
import { controlsOf, isChanged, isInUse, valueOf } from './controls.js';
import { draftOf } from './drafts.js';
import { culpritOf, inWords, markWrong, ownProblems, unmark } from './errors.js';

/** [values, changed]: the values without those that are empty, and the names of the controls that have changed. */
function entriesOf(element) {
  const controls = controlsOf(element).filter(isInUse);
  return [
    Object.fromEntries(controls.map((control) => [control.name, valueOf(control)]).filter(([, value]) => value !== '')),
    new Set(controls.filter(isChanged).map((control) => control.name)),
  ];
}

/**
 * - `submit(values, changed)` does the work, one call at a time.
 * - `review(values, changed, typing)` gives the `outlook`, which says what submitting would do. It is called while the
 *   person types and again before `submit`, which waits for a yes if the review has a `question`.
 * - `draft` is the name under which unsaved changes are kept.
 * - `outlook` is the element for the outlook, if it is not to stand above the buttons.
 */
export function form({ action, kind = 'primary', submit, review, draft, outlook, notice, besides }, ...content) {
  const [top, trouble] = [h('div.trouble', notice), h('div.trouble')];
  const ownOutlook = review && !outlook && outlookBox();
  const element = h(
    'form',
    { novalidate: true },
    top,
    h('div.fields', content),
    h('div.foot', ownOutlook, trouble, h('footer.actions', besides, button(action, { type: 'submit', kind }))),
  );
  controlsOf(element).forEach((control) => (control.baseline = valueOf(control)));
  const draftIsSaved = draft && keepDraft(element, draft, top, notice);
  if (review) keepReviewing(element, review, outlook ?? ownOutlook);
  element.addEventListener('input', (event) => unmark(event.target));

  const refuse = (problems) => {
    const culprits = problems.map((problem) => culpritOf(element, problem));
    problems.forEach((problem, i) =>
      culprits[i] ? markWrong(culprits[i], problem) : fill(trouble, note('bad', inWords(element, problem))),
    );
    culprits[0]?.focus({ preventScroll: true });
    (culprits[0]?.closest('.field') ?? trouble).scrollIntoView({ block: 'center' });
  };
  const send = async () => {
    const problems = ownProblems(element);
    if (problems.length) return refuse(problems);
    const entries = entriesOf(element);
    const verdict = await review?.(...entries, false);
    if (verdict?.question && !(await ask(verdict.question, verdict.outlook))) return;
    await submit(...entries);
    draftIsSaved?.();
  };
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = 'true';
    fill(trouble);
    controlsOf(element).forEach(unmark);
    await send().catch((problem) => refuse([problem]));
    element.ariaBusy = null;
  });
  return element;
}

export const outlookBox = () => h('div.outlook', { role: 'status' });

/** Gives the function that ends the draft. */
function keepDraft(element, name, top, notice) {
  const draft = draftOf(element, name);
  const discard = () => {
    draft.discard();
    controlsOf(element).forEach(unmark);
    controlsOf(element)[0].focus();
    fill(top);
  };
  if (draft.restore() && !notice) {
    fill(
      top,
      note('plain', 'Your unsaved changes are back. ', button('Discard them', { kind: 'link', onclick: discard })),
    );
  }
  const saved = new AbortController();
  for (const type of ['input', 'change']) element.addEventListener(type, () => draft.keep(), { signal: saved.signal });
  return () => {
    saved.abort();
    draft.forget();
  };
}

/** A refusal goes to its field only once the person has left that, since what is half typed is always wrong. */
function keepReviewing(element, review, outlook) {
  let marked;
  const lookAhead = afterTyping(async (isLatest) => {
    if (!element.isConnected) return;
    const isFilled = (problem) => valueOf(culpritOf(element, problem)) !== '';
    let [problem] = ownProblems(element).filter(isFilled);
    const verdict = problem
      ? null
      : await review(...entriesOf(element), true).catch((refusal) => void (problem = refusal));
    if (!isLatest()) return;
    const culprit = problem && culpritOf(element, problem);
    if (marked !== culprit) unmark(marked);
    marked = culprit && culprit !== document.activeElement && isFilled(problem) ? culprit : null;
    if (marked) markWrong(marked, problem);
    outlook.dataset.tone = verdict?.question ? 'warn' : 'plain';
    fill(outlook, problem ? !culprit?.ariaInvalid && h('p.second', inWords(element, problem)) : verdict?.outlook);
  });
  for (const type of ['input', 'change']) element.addEventListener(type, lookAhead);
  lookAhead();
}

/** A dialog that closes when `submit` succeeds. If that finds the thing changed by someone else, `reopen` is called. */
export function formDialog(title, { submit, reopen, leave = 'Close', wary, ...options }, ...content) {
  const close = () => element.close();
  const submitAndClose = async (...entries) => {
    try {
      await submit(...entries);
    } catch (problem) {
      if (problem.status !== 412 || !reopen) throw problem;
      await reopen(close);
      throw problem;
    }
    close();
  };
  const element = dialog(
    title,
    form({ ...options, besides: button(leave, { onclick: close, autofocus: wary }), submit: submitAndClose }, content),
  );
  return element;
}

/**
 * Reads a thing afresh and calls `open(thing, options)`, which passes the options on to its `formDialog`. If someone
 * else has changed the thing by the time it is saved, the form opens again on their version, with the draft on top.
 */
export function editing(load, open) {
  const reopen = async (closeStale) => {
    const thing = await load().catch((problem) => {
      throw problem.status === 404 ? new Error('Nothing was saved, because someone else has deleted this.') : problem;
    });
    closeStale();
    open(thing, {
      reopen,
      notice: note(
        'warn',
        h('strong', 'Nothing was saved, because someone else has changed this. '),
        'Here is their version with your changes. Check it and save again.',
      ),
    });
  };
  return load().then(
    (thing) => open(thing, { reopen }),
    (problem) => toast(problem.message, 'bad'),
  );
}

/** Asks before `submit`. The keyboard starts on the way out, so that a second Enter does no harm. */
export const confirmDialog = ({ title, ...options }, ...content) =>
  formDialog(title, { ...options, wary: true }, h('div.prose', content));

const ask = (question, outlook) =>
  new Promise((answer) => {
    let yes = false;
    const submit = async () => (yes = true);
    confirmDialog({ kind: 'danger', leave: 'Go back', ...question, submit }, outlook).signal.addEventListener(
      'abort',
      () => answer(yes),
    );
  });
