import { h } from './dom.js';

export function saveAs(name, data) {
  // Without its own type, the browser can only save it.
  const href = URL.createObjectURL(new Blob([data], { type: 'application/octet-stream' }));
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
