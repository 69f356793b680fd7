// The controls of a form. Each is named as its API field is, so a refusal lands on the control at fault.
import { h } from '../lib/dom.js';

let fields = 0;

/** A control with its label, a place for what is wrong with it, and its hints. */
export function field(label, control, ...hints) {
  const named = control.name ? control : control.querySelector('[name]');
  named.id = `control-${++fields}`;
  named.setAttribute('aria-describedby', `${named.id}-about`);
  return h(
    'div.field',
    h('label', { for: named.id }, label),
    control,
    h(
      'div.about',
      { id: `${named.id}-about` },
      h('small.wrong', { role: 'alert' }),
      h('small.clash'),
      hints.map((hint) => (typeof hint === 'string' ? h('small', hint) : hint)),
    ),
  );
}

const VERBATIM = { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' };

/**
 * `data-also` lists further API fields that the control stands for. `data-advice` replaces the API's advice, which is
 * for programs.
 */
export const input = (name, attributes) => h('input', { name, type: 'text', ...VERBATIM, ...attributes });

export const textArea = (name, attributes) => h('textarea.code', { name, ...VERBATIM, ...attributes });

/** The API reads a bare number as milliseconds, which no person means. */
export const durationInput = (name, attributes) =>
  input(name, {
    placeholder: '90s, 15m, 2h or 7d',
    pattern: '.*\\p{L}.*',
    'data-mismatch': 'needs a unit, as in 30s, 30m, 30h or 30d.',
    'data-advice': 'Write it like 90s, 15m, 1h30m or 7d.',
    ...attributes,
  });

/** The choices are pairs of a value and its text. */
export const select = (name, choices, value) =>
  h(
    'select',
    { name, value },
    choices.map(([choice, text]) => h('option', { value: choice }, text ?? choice)),
  );

export const checkbox = (name, checked, label, hint) =>
  h('label.check', h('input', { type: 'checkbox', name, checked }), h('span', label, hint && h('small', hint)));

export const row = (...fields) => fields.some(Boolean) && h('div.row', fields);

/** Fields that most people do not need. */
export const folded = (title, open, ...fields) => h('details', { open }, h('summary', title), h('div.fields', fields));

/** Shows only the panel that a select names, or with `true` a ticked box; a panel for several choices lists them with spaces. The others are disabled, so the form leaves them out. */
export function panels(chooser, byChoice) {
  const sets = Object.entries(byChoice).map(([choice, content]) => [choice, h('fieldset.fields', content)]);
  const show = () =>
    sets.forEach(
      ([choice, set]) => (set.hidden = set.disabled = !choice.split(' ').includes(String(valueOf(chooser)))),
    );
  chooser.addEventListener('change', show);
  show();
  return sets.map(([, set]) => set);
}

export const controlsOf = (form) => [...form.elements].filter((control) => control.name);

export const isInUse = (control) => !control.matches(':disabled');

/** Only a text area keeps its outer white space. */
export const valueOf = (control) =>
  control.type === 'checkbox' ? control.checked : control.type === 'textarea' ? control.value : control.value.trim();

export function setValue(control, value) {
  control[control.type === 'checkbox' ? 'checked' : 'value'] = value;
  control.dispatchEvent(new Event('change', { bubbles: true }));
}

/** The form gives each control a `baseline`: what it held before anyone typed. */
export const isChanged = (control) => valueOf(control) !== control.baseline;

export function reveal(control) {
  control.closest('details')?.setAttribute('open', '');
}
