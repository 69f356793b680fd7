// Shows what is wrong at the field that it is about, in the words of the form's labels.
import { Problem } from '../lib/api.js';
import { fill } from '../lib/dom.js';
import { controlsOf, isInUse, reveal, valueOf } from './controls.js';

const namesOf = (control) => [control.name, ...(control.dataset.also?.split(' ') ?? [])];
const labelOf = (control) => control.labels[0].textContent;
const placeOf = (control) => control.closest('.field')?.querySelector('.wrong');

/** A problem's field can be a path, such as message.routingKey or headers.edition. */
export function culpritOf(form, { field = '' }) {
  const candidates = controlsOf(form).filter((control) => isInUse(control) && placeOf(control));
  return field
    .split(/[.[]/)
    .map((name) => candidates.find((control) => namesOf(control).includes(name)))
    .find(Boolean);
}

/** The API's sentence begins with the field's name, and may end with advice after a semicolon. */
export function inWords(form, problem, culprit = culpritOf(form, problem)) {
  let text = problem.message;
  if (culprit && text.startsWith(`${problem.field} `)) {
    const entry = problem.field.split(`${culprit.name}.`)[1];
    text = labelOf(culprit) + (entry ? `: ${entry}` : '') + text.slice(problem.field.length);
  }
  if (culprit?.dataset.advice) text = text.replace(/; .*/s, `. ${culprit.dataset.advice}`);
  return text.replace(/(, )?\b([a-z]+[A-Z]\w*)/g, (whole, comma, name) => {
    const named = culpritOf(form, { field: name });
    return !named ? whole : comma ? '' : `“${labelOf(named)}”`;
  });
}

export function markWrong(control, problem) {
  control.ariaInvalid = 'true';
  fill(placeOf(control), inWords(control.form, problem, control));
  reveal(control);
}

export function unmark(control) {
  if (!control?.ariaInvalid) return;
  control.ariaInvalid = null;
  fill(placeOf(control));
}

/** What the form itself finds wrong, without asking the service. */
export function ownProblems(form) {
  const fault = (control) => {
    if (control.validity.badInput) return 'must be a number.';
    if (valueOf(control) === '') return control.required && 'is required.';
    return control.validity.patternMismatch && control.dataset.mismatch;
  };
  return controlsOf(form)
    .filter((control) => isInUse(control) && fault(control))
    .map((control) => new Problem(`${control.name} ${fault(control)}`, { field: control.name }));
}
