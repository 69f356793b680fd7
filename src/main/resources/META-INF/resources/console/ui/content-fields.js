// The fields that every form for a message has, and how they become a request.
import { Problem } from '../lib/api.js';
import { parseVerbatim } from '../lib/json.js';
import { field, input, row, select, textArea } from './forms.js';

export const destinationFields = ({ routingKey, exchange } = {}, attributes = {}) =>
  row(
    field('Routing key', input('routingKey', { value: routingKey, placeholder: 'story.published', ...attributes })),
    field('Exchange', input('exchange', { value: exchange, placeholder: 'The outbound exchange' })),
  );

export const bodyFields = (rows) => [
  field('Body', textArea('body', { rows, placeholder: '{"storyId": 81}' })),
  row(
    field(
      'Format',
      select('format', [
        ['json', 'JSON'],
        ['text', 'Text'],
        ['base64', 'Bytes, written in Base64'],
      ]),
    ),
  ),
];

export const objectField = (label, name, object, hint) =>
  field(
    label,
    textArea(name, {
      value: objectText(object),
      rows: 4,
      placeholder: name === 'headers' ? '{"edition": 2}' : '{"type": "story"}',
    }),
    hint,
  );

const objectText = (object) => (object && Object.keys(object).length ? JSON.stringify(object, null, 2) : '');

function parsed(name, text, advice) {
  try {
    return parseVerbatim(text);
  } catch (error) {
    throw new Problem(`The ${name} field does not hold JSON: ${error.message}.${advice ?? ''}`, { field: name });
  }
}

export function objectOf(name, text) {
  if (!text?.trim()) return undefined;
  const object = parsed(name, text);
  if (Object.getPrototypeOf(object ?? 0) !== Object.prototype)
    throw new Problem(`The ${name} must be a JSON object, in curly braces.`, { field: name });
  return object;
}

/** The body, headers and properties of a request. JSON travels as text, so that it arrives as it was typed. */
export function contentOf({ format, body = '', headers, properties }) {
  if (format === 'json') parsed('body', body, ' To send it as it is, choose the format Text.');
  return {
    [format === 'base64' ? 'payloadBase64' : 'payloadText']: format === 'base64' ? body.replace(/\s/g, '') : body,
    headers: objectOf('headers', headers),
    properties: {
      ...(format === 'json' && { contentType: 'application/json' }),
      ...objectOf('properties', properties),
    },
  };
}
