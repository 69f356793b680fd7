// Calls the REST API. The token travels in a header and there is no cookie, so another site cannot act as the user.
import { credentials } from './credentials.js';
import { parse } from './json.js';
import { queryText } from './router.js';

/** A refusal by the API or by a form, with the field at fault where there is one. */
export class Problem extends Error {
  constructor(detail, { status, field } = {}) {
    super(detail);
    this.status = status;
    this.field = field;
  }
}

const PATIENCE = 30_000;

/** A body is an object, or text that is JSON already. Gives the response if it is a success, and throws a Problem if not. */
export async function send(method, path, { query, body, headers, signal, patience = PATIENCE } = {}) {
  const token = await credentials.token();
  let response;
  try {
    response = await fetch(`api/v1/${path}${queryText(query)}`, {
      method,
      cache: 'no-store',
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: {
        ...(body && { 'Content-Type': 'application/json' }),
        ...(token && { Authorization: `Bearer ${token}` }),
        ...headers,
      },
      signal: AbortSignal.any([signal, AbortSignal.timeout(patience)].filter(Boolean)),
    });
  } catch {
    throw new Problem('Embargo does not answer.');
  }
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event('unauthorized'));
  const problem = await response.json().catch(() => ({}));
  throw new Problem(problem.detail ?? `The request was answered with status ${response.status}.`, {
    status: response.status,
    field: problem.field,
  });
}

export async function call(method, path, options) {
  const text = await (await send(method, path, options)).text();
  return text ? parse(text) : null;
}

/** A reply with its `etag`, and its `source` for what must not pass through a parser. */
export async function getTagged(path, query, signal) {
  const response = await send('GET', path, { query, signal });
  const source = await response.text();
  return { ...parse(source), etag: response.headers.get('ETag'), source };
}

/** For `catch`, where something that is not there is no failure. */
export const nullIfMissing = (problem) => (problem.status === 404 ? null : Promise.reject(problem));

export const get = (path, query, signal) => call('GET', path, { query, signal });
