// Builds elements. A string only ever becomes a text node, so content cannot turn into markup.

const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex]';

/**
 * h('a.button', { href, onclick }, 'Text'): a tag with classes, optional attributes, and children.
 * Attributes and children that are null or false are left out.
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.append(...nodes(rest));
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (name === 'style') Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (name === 'value') element.value = value;
    else element.setAttribute(name, value === true && !name.startsWith('aria-') ? '' : value);
  }
  return element;
}

const nodes = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== '');

export const fill = (parent, ...children) => parent.replaceChildren(...nodes(children));

// A click is lost if its target is replaced between press and release, so such a repaint waits.
const postponed = new Map();
let pressed = null;
addEventListener('pointerdown', (event) => (pressed = event.target));
for (const type of ['pointerup', 'pointercancel', 'contextmenu', 'blur']) {
  addEventListener(type, () =>
    setTimeout(() => {
      pressed = null;
      postponed.forEach((children, parent) => repaint(parent, children));
    }),
  );
}

/** Fills an element again, and keeps the keyboard at its place. */
export function repaint(parent, ...children) {
  if (parent.contains(pressed)) {
    postponed.set(parent, children);
    return;
  }
  postponed.delete(parent);
  const fresh = h('div', children);
  const old = parent.childNodes;
  if (old.length === fresh.childNodes.length && [...old].every((node, i) => node.isEqualNode(fresh.childNodes[i])))
    return;
  keepingFocus(parent, () => parent.replaceChildren(...fresh.childNodes));
}

export function keepingFocus(parent, replace) {
  const focusables = () => [...parent.querySelectorAll(FOCUSABLE)];
  const focused = document.activeElement;
  const position = focusables().indexOf(focused);
  replace();
  if (position < 0) return;
  // The same place may now hold another button, which a key press would then set off unasked.
  const successor = focusables()[position];
  if (successor && (successor.tagName === 'A' || successor.textContent === focused.textContent)) {
    successor.focus({ preventScroll: true });
  }
}

export const holdsSelection = (element) => !getSelection().isCollapsed && element.contains(getSelection().anchorNode);
