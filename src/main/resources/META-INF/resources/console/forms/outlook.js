// Says in words what the service has previewed for a message, and whether that is worth a question.
import { h } from '../lib/dom.js';
import { duration, MINUTE, moment, shownZone, zoneName } from '../lib/time.js';

/** Too soon for anyone to notice a mistake and cancel. */
export const leavesAtOnce = ({ at, visibleFrom }) => Date.parse(visibleFrom) - Date.parse(at) < MINUTE;

export const timeIn = (time, zone = shownZone()) => [moment(time, zone), ` (${zoneName(zone)})`];

export function leaving({ at, visibleFrom }, zone) {
  const wait = Date.parse(visibleFrom) - Date.parse(at);
  if (wait > 0)
    return h('p', 'It leaves ', h('strong', `in ${duration(wait)}`), ', on ', timeIn(visibleFrom, zone), '.');
  return h(
    'p',
    'It leaves ',
    h('strong', 'at once'),
    wait < 0 && [', because its start was ', duration(-wait), ' ago, on ', timeIn(visibleFrom, zone)],
    '.',
  );
}

export function closing({ visibleTo, onClose }, zone) {
  const event = onClose !== undefined && [' Its closing event goes to ', h('bdi.code', onClose)];
  if (visibleTo) return h('p', 'It closes on ', timeIn(visibleTo, zone), '.', event && [event, '.']);
  return h('p', 'It has no end.', event && [event, ' only when it is taken down.']);
}
