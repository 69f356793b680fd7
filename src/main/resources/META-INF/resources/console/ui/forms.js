// Forms and dialogs. A control is named as its API field is, so a refusal lands on the control at fault.
import { fill, h } from '../lib/dom.js';
import { ownZone, shownZone } from '../lib/time.js';
import { button, iconButton, note, toast } from './parts.js';

let controls = 0;

export function field(label, control, hint) {
  control.id = `control-${++controls}`;
  if (hint) control.setAttribute('aria-describedby', `${control.id}-hint`);
  return h(
    'div.field',
    h('label', { for: control.id }, label),
    control,
    hint && h('small', { id: `${control.id}-hint` }, hint),
  );
}

const VERBATIM = { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' };

export const input = (name, attributes) => h('input', { name, type: 'text', ...VERBATIM, ...attributes });

export const textArea = (name, attributes) => h('textarea.code', { name, ...VERBATIM, ...attributes });

export const timeInput = (name, attributes) =>
  input(name, { type: 'datetime-local', step: 1, max: '9999-12-31T23:59:59', ...attributes });

/** The choices are pairs of a value and its text. */
export const select = (name, choices, value) =>
  h(
    'select',
    { name, value },
    choices.map(([choice, text]) => h('option', { value: choice }, text ?? choice)),
  );

export const checkbox = (name, checked, label, hint) =>
  h('label.check', h('input', { type: 'checkbox', name, checked }), h('span', label, h('small', hint)));

export function zoneField(zone = shownZone(), hint = null) {
  const zones = new Set([zone, ownZone, 'UTC', ...Intl.supportedValuesOf('timeZone')]);
  return field(
    'Time zone',
    select(
      'zone',
      [...zones].map((name) => [name, name.replaceAll('_', ' ')]),
      zone,
    ),
    hint,
  );
}

export const row = (...fields) => h('div.row', fields);

/** Shows only the panel that the select names. The others are disabled, so the form leaves them out. */
export function panels(chooser, byChoice) {
  const sets = Object.entries(byChoice).map(([choice, content]) => [choice, h('fieldset', content)]);
  const show = () => sets.forEach(([choice, set]) => (set.hidden = set.disabled = choice !== chooser.value));
  chooser.addEventListener('change', show);
  show();
  return sets.map(([, set]) => set);
}

/** What a form holds, without the fields that are empty. Only text areas keep their outer white space. */
export const valuesOf = (element) =>
  Object.fromEntries(
    [...new FormData(element)]
      .map(([name, value]) => [name, element.elements[name].type === 'textarea' ? value : value.trim()])
      .filter(([, value]) => value !== ''),
  );

/** Calls `submit` with the values, one call at a time, and shows what it throws. */
export function form({ action, kind = 'primary', submit, besides }, ...content) {
  const trouble = h('div.trouble');
  const send = button(action, { type: 'submit', kind });
  const element = h('form', h('div.fields', content), trouble, h('footer.actions', besides, send));
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = 'true';
    fill(trouble);
    element.querySelectorAll('[aria-invalid]').forEach((control) => (control.ariaInvalid = null));
    try {
      await submit(valuesOf(element));
    } catch (problem) {
      fill(trouble, note('bad', problem.message));
      const culprit = controlFor(element, problem.field);
      if (culprit) {
        culprit.ariaInvalid = 'true';
        culprit.closest('details')?.setAttribute('open', '');
        culprit.focus();
      }
      trouble.scrollIntoView({ block: 'nearest' });
    }
    element.ariaBusy = null;
  });
  return element;
}

/** A field can be a path, such as message.routingKey or headers.edition. */
const controlFor = (element, path = '') =>
  path
    .split('.')
    .map((name) => element.elements.namedItem(name))
    .find(Boolean);

/** Opens a modal dialog, which ends with Escape or with a change of page. */
export function dialog(title, ...content) {
  const element = h(
    'dialog',
    { 'aria-label': title },
    content,
    h(
      'header',
      h('h2', title),
      iconButton('Close', 'close', () => element.close()),
    ),
  );
  const closed = new AbortController();
  element.addEventListener('close', () => {
    closed.abort();
    element.remove();
  });
  addEventListener('hashchange', () => element.close(), { signal: closed.signal });
  document.body.append(element);
  element.showModal();
  return Object.assign(element, { signal: closed.signal });
}

/** A dialog that closes when `submit` succeeds. */
export function formDialog(title, { submit, ...options }, ...content) {
  const close = () => element.close();
  const element = dialog(
    title,
    form(
      { ...options, besides: button('Close', { onclick: close }), submit: (values) => submit(values).then(close) },
      content,
    ),
  );
  return element;
}

/** For an action that needs no question: reports its success or its refusal. */
export const attempt = (action, success) =>
  action.then(
    () => toast(success),
    (problem) => toast(problem.message, 'bad'),
  );
