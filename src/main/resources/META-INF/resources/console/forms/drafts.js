// Keeps what has been typed into a form until it is saved or discarded, for as long as the tab is open.
import { fill, h } from '../lib/dom.js';
import { session } from '../lib/session.js';
import { controlsOf, isChanged, reveal, setValue, valueOf } from './controls.js';

const clashOf = (control) => control.closest('.field')?.querySelector('.clash');

/** Times are written in the zone, so it must be in place before they are. */
const zoneFirst = (form) => controlsOf(form).toSorted((a, b) => (b.name === 'zone') - (a.name === 'zone'));

/**
 * Only changed controls are kept, so the others show what is stored when the form is opened again. A zone that follows
 * the page is kept with them, or a typed time would come back in another.
 */
export function draftOf(form, name) {
  const key = `embargo.draft ${session.me.name} ${name}`;
  return {
    keep() {
      const changes = controlsOf(form)
        .filter((control) => isChanged(control) || control.followsThePage)
        .map((control) => [control.name, { was: control.baseline, is: valueOf(control) }]);
      if (controlsOf(form).some(isChanged)) sessionStorage.setItem(key, JSON.stringify(Object.fromEntries(changes)));
      else this.forget();
    },

    forget: () => sessionStorage.removeItem(key),

    /** Says whether there was a draft. Where someone else has changed the same field, it shows what they wrote. */
    restore() {
      const changes = JSON.parse(sessionStorage.getItem(key)) ?? {};
      for (const control of zoneFirst(form).filter((one) => Object.hasOwn(changes, one.name))) {
        const { was, is } = changes[control.name];
        if (control.followsThePage && is === control.baseline) continue;
        setValue(control, is);
        reveal(control);
        if (!control.followsThePage && was !== control.baseline && is !== control.baseline && clashOf(control)) {
          fill(
            clashOf(control),
            'Saving replaces what someone else has put here: ',
            h('bdi.code', control.baseline || '(nothing)'),
          );
        }
      }
      return controlsOf(form).some(isChanged);
    },

    discard() {
      for (const control of zoneFirst(form)) {
        if (isChanged(control)) setValue(control, control.baseline);
        clashOf(control)?.replaceChildren();
      }
      this.forget();
    },
  };
}
