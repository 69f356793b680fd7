// The counts and the state of the servers: fetched once for every part that shows them.
import { get } from './api.js';
import { poll, USUAL_WAIT } from './poll.js';
import { setClock } from './time.js';

const KEPT = 60;
const beats = new EventTarget();
const recent = [];
let latest;

/** Fetches at once, for when an action has changed the counts. */
export async function beat() {
  const [stats, status] = await Promise.allSettled([get('stats'), get('status')]);
  if (stats.value) {
    setClock(stats.value.at);
    recent.push(stats.value);
    recent.splice(0, recent.length - KEPT);
  }
  latest = { stats: recent.at(-1), recent, status: status.value, failure: stats.reason };
  beats.dispatchEvent(new Event('beat'));
}

export const startPulse = () => poll(beat, USUAL_WAIT);

/** The listener gets { stats, recent, status, failure }. After a failure the stats are the last known, if any. */
export function onPulse(listener, signal) {
  beats.addEventListener('beat', () => listener(latest), { signal });
  if (latest) listener(latest);
}
