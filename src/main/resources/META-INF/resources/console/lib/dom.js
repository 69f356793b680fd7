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

/** Fills an element again, and keeps the keyboard and any selected text at their places. */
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
  keepingFocus(parent, () => adopt(parent, fresh));
}

/** Gives the parent the children of `fresh`. Nodes with selected text stay, since moving them would end the selection. */
function adopt(parent, fresh) {
  const [olds, news] = [[...parent.childNodes], [...fresh.childNodes]];
  const alike = (node, others) => others.filter((other) => other.cloneNode().isEqualNode(node.cloneNode()));
  let placed = 0;
  for (const old of olds) {
    const at = isSelected(old) ? news.indexOf(alike(old, news)[alike(old, olds).indexOf(old)]) : -1;
    if (at < placed) {
      old.remove();
      continue;
    }
    old.before(...news.slice(placed, at));
    if (old instanceof Element) adopt(old, news[at]);
    placed = at + 1;
  }
  parent.append(...news.slice(placed));
}

// A button is always replaced, because its listener holds the data that it was drawn from.
const isSelected = (node) =>
  node.nodeName !== 'BUTTON' && !getSelection().isCollapsed && getSelection().containsNode(node, true);

/**
 * Remembers where the keyboard is within an element, and gives a function that puts it back there. It goes by name, since
 * the same place may come to hold another button, which a key press would then set off unasked.
 */
export function bookmark(parent) {
  const focused = document.activeElement;
  const nameOf = (element) => element.ariaLabel ?? element.textContent.replace(/[\d.,]+K?/g, '');
  const namesakes = () => [...parent.querySelectorAll(FOCUSABLE)].filter((other) => nameOf(other) === nameOf(focused));
  const position = namesakes().indexOf(focused);
  return () => {
    const successor = namesakes()[position] ?? parent;
    if (successor === parent) parent.tabIndex = -1;
    successor.focus({ preventScroll: true });
  };
}

export function keepingFocus(parent, replace) {
  const returnFocus = parent.contains(document.activeElement) && bookmark(parent);
  replace();
  if (returnFocus && !parent.contains(document.activeElement)) returnFocus();
}
