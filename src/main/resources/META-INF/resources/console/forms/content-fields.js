// The fields that every form for a message has, and how they become a request.
import { Problem } from '../lib/api.js';
import { parseVerbatim } from '../lib/json.js';
import { hasSeveralHosts, session } from '../lib/session.js';
import { exchangeName } from '../ui/records.js';
import { field, input, row, select, textArea } from './controls.js';

/** `more` are choices before the hosts, of which the first is the default. */
export const hostField = (vhost, ...more) =>
  hasSeveralHosts() &&
  field('Virtual host', select('vhost', [...more, ...session.me.vhosts.map((name) => [name])], vhost));

/** A routing key can be empty, but one that has been cleared or forgotten is far more likely. */
export const destinationFields = ({ routingKey, exchange, queue } = {}, attributes = {}) =>
  row(
    field(
      'Routing key',
      input('routingKey', {
        value: routingKey,
        required: routingKey !== '',
        placeholder: 'story.published',
        ...attributes,
      }),
    ),
    field(
      'Exchange',
      input('exchange', {
        value: exchange === undefined ? null : exchangeName(exchange),
        placeholder: 'The outbound exchange',
        readonly: queue !== undefined,
      }),
    ),
  );

export const bodyField = (text, rows, hint) =>
  field(
    'Body',
    textArea('body', {
      value: text,
      rows,
      placeholder: '{"storyId": 81}',
      'data-also': 'payload payloadText payloadBase64',
    }),
    hint,
  );

export const formatField = (format) =>
  row(
    field(
      'Format',
      select(
        'format',
        [
          ['json', 'JSON'],
          ['text', 'Text'],
          ['base64', 'Bytes, written in Base64'],
        ],
        format,
      ),
    ),
  );

export const objectField = (label, name, object, hint) =>
  field(
    label,
    textArea(name, {
      value: object && Object.keys(object).length ? JSON.stringify(object, null, 2) : '',
      rows: 4,
      placeholder: name === 'headers' ? '{"edition": 2}' : '{"type": "story"}',
    }),
    hint,
  );

export function jsonOf(name, text, advice = '') {
  try {
    return parseVerbatim(text);
  } catch (error) {
    const fault = text.trim() ? `is not valid JSON (${error.message})` : 'is empty';
    throw new Problem(`${name} ${fault}. ${advice}`.trim(), { field: name });
  }
}

export function objectOf(name, text) {
  if (!text?.trim()) return undefined;
  const object = jsonOf(name, text);
  if (Object.getPrototypeOf(object ?? 0) !== Object.prototype)
    throw new Problem(`${name} must be a JSON object, in curly braces.`, { field: name });
  return object;
}

/** The body, headers and properties of a request. JSON travels as text, so that it arrives as it was typed. */
export function contentOf({ format, body = '', headers, properties }) {
  if (format === 'json') jsonOf('body', body, 'To send it as it is, choose the format Text.');
  return {
    [format === 'base64' ? 'payloadBase64' : 'payloadText']: format === 'base64' ? body.replace(/\s/g, '') : body,
    headers: objectOf('headers', headers),
    properties: {
      ...(format === 'json' && { contentType: 'application/json' }),
      ...objectOf('properties', properties),
    },
  };
}

/** A text area turns every line end into LF. A line that was there gets its own back, and a new one the first line's. */
export function withLineEndsOf(original, edited) {
  const lines = [...original.matchAll(/([^\r\n]*)(\r\n|\r|\n)/gy)];
  const unused = Map.groupBy(lines.toReversed(), ([, line]) => line);
  return edited.replace(/([^\n]*)\n/gy, (_, line) => line + ((unused.get(line)?.pop() ?? lines[0])?.[2] ?? '\n'));
}
