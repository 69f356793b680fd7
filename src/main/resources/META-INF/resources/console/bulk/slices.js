import { call } from '../lib/api.js';

/** Sends a bulk request in short slices, each going on from the last, and reports the totals after each. */
export async function inSlices(route, request, signal, report) {
  const total = { matched: 0, changed: 0, earlier: 0, atOnce: 0, refused: new Map(), next: null };
  do {
    // A slice that has begun is awaited, so that the totals are true even after a stop.
    const slice = await call('POST', `messages/${route}`, {
      body: { ...request, cursor: total.next, timeLimit: '500ms' },
    });
    for (const name of ['matched', 'changed', 'earlier', 'atOnce']) total[name] += slice[name] ?? 0;
    total.next = slice.next;
    Object.entries(slice.refused).forEach(([reason, n]) =>
      total.refused.set(reason, n + (total.refused.get(reason) ?? 0)),
    );
    report?.(total);
  } while (total.next && !signal.aborted);
  return total;
}
