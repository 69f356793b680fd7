import { bookmark, h } from '../lib/dom.js';
import { iconButton } from './parts.js';

/** Opens a modal dialog, which ends with Escape or with a change of page. Its `signal` tells when it has. */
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
  // The browser returns to the button that opened it only if no refresh has replaced that meanwhile.
  const returnFocus = bookmark(document.querySelector('main'));
  const closed = new AbortController();
  element.addEventListener('close', () => {
    element.remove();
    if (document.activeElement === document.body) returnFocus();
    else refocus(document.activeElement);
    closed.abort();
  });
  addEventListener('hashchange', () => element.close(), { signal: closed.signal });
  document.body.append(element);
  element.showModal();
  return Object.assign(element, { signal: closed.signal });
}

/** After a click in a dialog, Chromium gives a field its focus back but not its caret. */
function refocus(element) {
  element.blur();
  element.focus({ preventScroll: true });
}
