// Who is signed in, and what to offer them. The API enforces the roles; this only hides what it would refuse.
import { get, Problem } from './api.js';
import { credentials } from './credentials.js';
import { returnFromProvider } from './oidc.js';

export const session = { login: null, me: null };

const has = (...roles) => roles.some((role) => session.me.roles.includes(role));

/** Where there is only one virtual host, no page speaks of it. */
export const hasSeveralHosts = () => session.me.vhosts.length > 1;

export const may = {
  get read() {
    return has('viewer', 'operator');
  },
  get write() {
    return has('producer', 'operator');
  },
  get operate() {
    return has('operator');
  },
  // An empty tenant is that of the messages without one.
  get seeAllTenants() {
    return session.me.tenant === null;
  },
  get readDestinations() {
    return this.read && this.seeAllTenants;
  },
};

/** Throws if nobody is signed in; the error has a message if there is something to explain. */
export async function openSession() {
  if (!JSON.rawJSON) throw new Error('This browser is too old to show numbers exactly. Please update it.');
  // Asked without the token, since a stale one would be refused even here.
  session.login = await fetch('api/v1/login')
    .then((response) => (response.ok ? response.json() : Promise.reject()))
    .catch(() => Promise.reject(new Error('Embargo does not answer.')));
  const justSignedIn = await returnFromProvider();
  if (session.login.mode !== 'none' && !credentials.exist()) throw new Error();
  await identify(justSignedIn ? null : 'Your session has ended. Sign in again.');
  addEventListener('unauthorized', () => location.reload(), { once: true });
}

export async function signIn(pasted) {
  const token = pasted.trim().replace(/^Bearer\s+/i, '');
  const refusal = 'Embargo does not accept that token.';
  if (!/^[!-~]+$/.test(token)) throw new Problem(refusal, { field: 'token' });
  credentials.keep(token);
  await identify(refusal);
  location.reload();
}

/** Drafts go with the token. */
export function signOut() {
  sessionStorage.clear();
  location.reload();
}

/** With no `refusal`, the API's own reason is shown. */
async function identify(refusal) {
  const turnAway = (reason) => {
    credentials.forget();
    throw new Problem(reason, { field: 'token' });
  };
  const noRole = 'That account has none of the roles producer, viewer and operator.';
  session.me = await get('me').catch((problem) => {
    if (problem.status === 401) turnAway(refusal ?? problem.message);
    if (problem.status === 403) turnAway(problem.message);
    throw problem;
  });
  if (!may.read && !may.write) turnAway(noRole);
}
