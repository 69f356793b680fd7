// The small pieces that pages are made of.
import { h, repaint } from '../lib/dom.js';
import { poll, USUAL_WAIT } from '../lib/poll.js';
import { icon } from './icons.js';

/** A link if it has an href. The kind is primary, danger, quiet or link. */
export function button(label, { icon: name, kind, ...attributes } = {}) {
  const tag = attributes.href ? 'a' : 'button';
  return h(
    `${tag}.button`,
    { type: attributes.href ? null : 'button', 'data-kind': kind, ...attributes },
    name && icon(name),
    label && h('span', label),
  );
}

// The second click of a double click would hit what the first has put there, such as Resume after Pause.
addEventListener(
  'click',
  (event) => {
    if (event.detail < 2 || !event.target.closest('button.button')) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

export const iconButton = (label, name, onclick) =>
  button(null, { icon: name, kind: 'quiet', 'aria-label': label, title: label, onclick });

export const heading = (title, lead, ...actions) =>
  h('header.heading', h('div', h('h1', title), lead && h('p', lead)), h('div.actions', actions));

export const card = ({ title, lead, aside }, ...content) =>
  h('section.card', title && h('header', h('div', h('h2', title), lead && h('p', lead)), aside), content);

export const empty = (name, title, text, ...actions) =>
  h('div.empty', h('span.emblem', icon(name)), h('h3', title), h('p', text), h('div.actions', actions));

/** The tone is good, warn, bad, accent or plain. */
export const badge = (tone, text) => h('span.badge', { 'data-tone': tone }, text);

export const note = (tone, ...content) =>
  h(
    'div.note',
    { 'data-tone': tone, role: tone === 'bad' ? 'alert' : null },
    icon(tone === 'plain' ? 'bulb' : 'alert'),
    h('div', content),
  );

/** Text that a producer chose. Isolated, so that its writing direction cannot reorder what is around it. */
export const code = (text) => h('bdi.code', text);

/** Pairs of a name and a value; one without a value is left out. */
export const facts = (pairs) =>
  h(
    'dl.facts',
    pairs
      .filter(([, value]) => value != null && value !== false)
      .map(([name, value]) => h('div', h('dt', name), h('dd', value))),
  );

export const twoLines = (first, second) => [h('div.first', first), second && h('div.second', second)];

/** Each row is a list of cells. On a phone, a row becomes a small card. */
export const table = (kind, columns, rows) =>
  h(
    `table.${kind}`,
    h(
      'thead',
      h(
        'tr',
        columns.map((name) => h('th', { scope: 'col' }, name)),
      ),
    ),
    h(
      'tbody',
      rows.map((cells) =>
        h(
          'tr',
          cells.map((cell) => h('td', cell)),
        ),
      ),
    ),
  );

export const segments = (label, choices) =>
  h(
    'nav.segments',
    { 'aria-label': label },
    choices.map(({ text, href, current }) => h('a', { href, 'aria-current': current }, text)),
  );

export function toast(text, tone = 'good') {
  const message = h('div.toast', { 'data-tone': tone }, icon(tone === 'good' ? 'check' : 'alert'), text);
  document.querySelector('.toasts').append(message);
  setTimeout(() => message.remove(), tone === 'good' ? 4000 : 9000);
}

/** For an action that needs no question: reports its success or its refusal. */
export const attempt = (action, success) =>
  action.then(
    () => toast(success),
    (problem) => toast(problem.message, 'bad'),
  );

/**
 * Shows what `load` gives, again after each wait if there is one. A failure leaves the last result in view, and one
 * that may pass is tried again.
 */
export function region({ load, render, wait, signal }) {
  const trouble = h('div.trouble');
  const content = h('div.stack', h('div.skeleton', { 'aria-label': 'Loading', role: 'progressbar' }));
  let asked = 0;
  const refresh = async () => {
    const turn = ++asked;
    try {
      const data = await load();
      if (turn !== asked) return;
      repaint(trouble);
      repaint(content, render(data));
    } catch (failure) {
      if (turn !== asked || signal.aborted) return;
      content.querySelector(':scope > .skeleton')?.remove();
      repaint(trouble, note('bad', failure.message));
      if (!wait && !(failure.status < 500)) setTimeout(() => turn === asked && refresh(), USUAL_WAIT / 2);
    }
  };
  if (wait) poll(refresh, wait, signal);
  else refresh();
  return Object.assign(h('div.region', trouble, content), { refresh });
}
