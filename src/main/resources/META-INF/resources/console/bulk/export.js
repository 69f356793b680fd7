import { confirmDialog } from '../forms/form.js';
import { Problem, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { saveAs } from '../lib/download.js';
import { HOUR } from '../lib/time.js';
import { scope } from '../ui/filters.js';
import { code, toast } from '../ui/parts.js';

/** Saves what the list shows, on all its pages. Closing the dialog stops it. */
export function exportDialog(filter) {
  const submit = async () => {
    const response = await send('GET', 'export', {
      query: { ...filter, ended: true },
      signal: element.signal,
      patience: HOUR,
    });
    const lines = await response.blob().catch(() => {
      throw new Problem('The export was cut short, so nothing was saved.');
    });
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
    !filter.state && h('p', 'Without a filter, it also has the schedules and the settings of destinations.'),
    h('p', code('embargo import'), ' reads it back. For a very large one, use ', code('embargo export'), '.'),
  );
}
