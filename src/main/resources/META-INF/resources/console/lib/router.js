// The address holds the page and its filters after the #, so a view can be shared and works under any path prefix.

export function queryText(query = {}) {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null)).toString();
  return text && `?${text}`;
}

export const link = (path, query) => `#/${path}${queryText(query)}`;

export function place() {
  const [, page, id, query] = location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/);
  return { page, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

const LIST = 'embargo.list';

/** Notes each page that is not about one message, for the link that leads back. */
export const notePlace = () => place().id || sessionStorage.setItem(LIST, location.hash);

/** The list of messages as it was left, if that is where the person came from. */
export const backToList = () => sessionStorage.getItem(LIST)?.match(/^#\/messages\?.*/)?.[0] ?? link('messages');

/** Draws the current page afresh. */
export const reload = () => dispatchEvent(new Event('hashchange'));

export function go(address) {
  if (address === location.hash) reload();
  else location.hash = address;
}
