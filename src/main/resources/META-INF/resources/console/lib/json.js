// JSON that keeps every digit. A JavaScript number holds only 53 bits, and ids often have 64.

/** For replies: a whole number that is too large stays as its text, and is written back as such. */
export const parse = (text) =>
  JSON.parse(text, (name, value, { source }) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(source) : value,
  );

/** For what a person typed: every number stays as it was written. */
export const parseVerbatim = (text) =>
  JSON.parse(text, (name, value, { source }) => (typeof value === 'number' ? JSON.rawJSON(source) : value));

/** The source text of each member of a valid JSON object, by name. */
export function membersOf(text) {
  const members = {};
  let [depth, name, from] = [0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (depth === 1 && (token === ',' || token === '}')) {
      members[name] = text.slice(from, index).trim();
      name = undefined;
    } else if (depth === 1 && token === ':') from = index + 1;
    else if (depth === 1) name ??= JSON.parse(token);
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
  }
  return members;
}

/** The reverse of `membersOf`. An undefined member is left out. */
export const objectFrom = (members) =>
  `{${Object.entries(members)
    .filter(([, source]) => source !== undefined)
    .map(([name, source]) => `${JSON.stringify(name)}:${source}`)}}`;

export const asText = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

export function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;
const DEEPEST_INDENT = 20;

/** Lays out valid JSON as [kind, text] pieces. It only moves white space, so no value changes. */
export function layOut(text) {
  const tokens = text.match(TOKEN);
  let depth = 0;
  const line = () => `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  return tokens.map((token, i) => {
    if (token === '{' || token === '[') {
      depth++;
      return [null, token + line()];
    }
    if (token === '}' || token === ']') {
      depth--;
      return [null, line() + token];
    }
    if (token === ',') return [null, `,${line()}`];
    if (token === ':') return [null, ': '];
    if (token[0] === '"') return [tokens[i + 1] === ':' ? 'name' : 'string', token];
    return '{['.includes(token[0]) ? [null, token[0] + token.at(-1)] : ['literal', token];
  });
}
