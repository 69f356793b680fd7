import { confirmDialog } from '../forms/form.js';
import { Problem, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { saveAs } from '../lib/download.js';
import { may } from '../lib/session.js';
import { HOUR } from '../lib/time.js';
import { scope } from '../ui/filters.js';
import { code, toast } from '../ui/parts.js';

/** A proxy can end a broken reply as if it were complete. Only a whole export has its closing line. */
const isWhole = async (lines) => /\n\{"embargo":\d+,"kind":"end",.*\}\s*$/.test(await lines.slice(-200).text());

/** With no other filter than these, an export holds more than messages. */
const SCOPES = ['tenant', 'vhost'];

/** Saves what the list shows, on all its pages. Closing the dialog stops it. */
export function exportDialog(filter) {
  const submit = async () => {
    const response = await send('GET', 'export', {
      query: { ...filter, ended: true },
      signal: element.signal,
      patience: HOUR,
    });
    const lines = await response.blob().catch(() => null);
    if (!lines || !(await isWhole(lines))) throw new Problem('The export was cut short, so nothing was saved.');
    saveAs('embargo.jsonl', lines);
    toast('Exported.');
  };
  const element = confirmDialog(
    { title: `Export ${filter.state ?? 'all'} messages`, action: 'Download', submit },
    scope(filter),
    h(
      'p',
      'The file has every message that matches, with its body and headers in the clear. Embargo records that you have read them.',
    ),
    Object.keys(filter).every((name) => SCOPES.includes(name)) &&
      h(
        'p',
        `It also has the schedules${may.seeAllTenants && !filter.tenant ? ' and the destinations’ settings' : ''}.`,
      ),
    h('p', code('embargo import'), ' reads it back. For a very large one, use ', code('embargo export'), '.'),
  );
}
