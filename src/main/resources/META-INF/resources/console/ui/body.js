// A message's body: as laid-out JSON, as text or as bytes, and never as markup.
import { send } from '../lib/api.js';
import { fill, h, keepingFocus } from '../lib/dom.js';
import { saveAs } from '../lib/download.js';
import { isJson, layOut } from '../lib/json.js';
import { bytes } from '../lib/numbers.js';
import { may } from '../lib/session.js';
import { button, card, region, toast } from './parts.js';

const LARGEST_SHOWN = 256 * 1024;
const BYTES_SHOWN = 512;

const fetchBody = async (message, signal) =>
  (await send('GET', `messages/${message.id}/payload`, { signal })).arrayBuffer();

/** Gives { data, text }: no text if it is not UTF-8, and neither if it is too large to show. */
export async function readBody(message, signal) {
  if (!(message.size <= LARGEST_SHOWN)) return {};
  const data = new Uint8Array(await fetchBody(message, signal));
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(data);
    return /[\0-\x08\x0e-\x1a]/.test(text) ? { data } : { data, text };
  } catch {
    return { data };
  }
}

export function bodyCard(message, signal) {
  const title = 'Body';
  if (!may.operate) return card({ title }, remark('Only an operator may read a body.'));
  if (message.size === undefined) return card({ title }, remark('It was too large to store.'));
  const lead = [bytes(message.size), message.properties.contentType].filter(Boolean).join(' · ');
  const aside = button('Download', {
    icon: 'download',
    onclick: () => download(message).catch((problem) => toast(problem.message, 'bad')),
  });
  // A reading goes on record, so looking at the page must not count as one.
  const read = () =>
    keepingFocus(place, () => fill(place, region({ load: () => readBody(message, signal), render: show, signal })));
  const place = h(
    'div',
    h('p.remark', button('Show the body', { kind: 'link', onclick: read }), ' · Embargo records who reads it.'),
  );
  return card({ title, lead, aside }, place);
}

export const remark = (text) => h('p.remark', text);

function show({ data, text }) {
  if (!data) return remark(`It is over ${bytes(LARGEST_SHOWN)}, so download it to read it.`);
  if (data.length === 0) return remark('It is empty.');
  if (text === undefined)
    return [
      h('pre.body.dump', { tabindex: 0 }, dump(data)),
      data.length > BYTES_SHOWN && remark(`These are the first ${BYTES_SHOWN} bytes.`),
    ];
  const shown = h('pre.body', { tabindex: 0 });
  // One at a time, since there can be more pieces than a call takes arguments.
  for (const [kind, piece] of isJson(text) ? layOut(text) : [[null, text]])
    shown.append(kind ? h(`span.${kind}`, piece) : piece);
  return shown;
}

function dump(data) {
  const hex = (n, digits) => n.toString(16).padStart(digits, '0');
  const lines = [];
  for (let at = 0; at < Math.min(data.length, BYTES_SHOWN); at += 16) {
    const line = [...data.subarray(at, at + 16)];
    const letters = line.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '.')).join('');
    lines.push(
      `${hex(at, 4)}  ${line
        .map((byte) => hex(byte, 2))
        .join(' ')
        .padEnd(47)}  ${letters}`,
    );
  }
  return lines.join('\n');
}

const download = async (message) =>
  saveAs(
    `message-${message.id}.${/json/.test(message.properties.contentType) ? 'json' : 'bin'}`,
    await fetchBody(message),
  );
