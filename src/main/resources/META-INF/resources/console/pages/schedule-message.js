// A schedule's message as fields. What is not changed goes back as it came, byte for byte.
import {
  bodyField,
  contentOf,
  destinationFields,
  formatField,
  objectField,
  objectOf,
  withLineEndsOf,
} from '../forms/content-fields.js';
import { folded } from '../forms/controls.js';
import { membersOf, objectFrom, parseVerbatim } from '../lib/json.js';

const BODIES = ['payload', 'payloadText', 'payloadBase64'];

/** `source` is the stored message's JSON, if there is one and the caller may read it. */
export function scheduleMessage(source, destination) {
  const members = source ? membersOf(source) : {};
  const stored = source ? parseVerbatim(source) : {};
  const body = members.payload ?? stored.payloadText ?? stored.payloadBase64 ?? '';
  const { contentType, ...otherProperties } = stored.properties ?? {};
  const isText = 'payloadText' in members && !/json/i.test(contentType);
  const format = 'payloadBase64' in members ? 'base64' : isText ? 'text' : 'json';
  const properties = format === 'json' && contentType === 'application/json' ? otherProperties : stored.properties;

  const fields = [
    destinationFields({
      routingKey: destination.routingKey,
      exchange: stored.exchange ?? (source ? undefined : destination.exchange),
    }),
    bodyField(body, 5),
    formatField(format),
    folded(
      'Headers and properties',
      false,
      objectField('Headers', 'headers', stored.headers),
      objectField('Properties', 'properties', properties),
    ),
  ];

  const json = (values, changed) => {
    const isNew = (...names) => !source || names.some((name) => changed.has(name));
    const next = { ...members };
    const put = (name, value) => (next[name] = JSON.stringify(value));
    for (const name of ['routingKey', 'exchange'].filter((one) => isNew(one))) put(name, values[name]);
    if (isNew('headers')) put('headers', objectOf('headers', values.headers));
    if (isNew('body', 'format', 'properties')) {
      const content = contentOf({ ...values, body: withLineEndsOf(body, values.body ?? '') });
      for (const name of [...BODIES, 'properties']) put(name, content[name]);
    }
    return objectFrom(next);
  };
  return { fields, json };
}
