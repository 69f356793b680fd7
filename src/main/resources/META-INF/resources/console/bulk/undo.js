// The way back from a bulk cancel: a list of only what it cancelled, so that a restore brings back no other.
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { link } from '../lib/router.js';

const databaseTime = async (offset) => new Date(Date.parse((await get('stats')).at) + offset).toISOString();

/** Call it before the cancel, and the function that it gives afterwards. */
export async function prepareUndo(filter) {
  // Both bounds are exclusive.
  const endedAfter = await databaseTime(-1);
  return () =>
    databaseTime(1).then(
      (endedBefore) =>
        h(
          'a',
          { href: link('messages', { ...filter, state: 'cancelled', cause: null, endedAfter, endedBefore }) },
          'List what has just been cancelled, to undo this',
        ),
      () => null,
    );
}
