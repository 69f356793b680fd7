// The authorization-code flow with PKCE, as a public client.
import { credentials } from './credentials.js';

const KEY = 'embargo.sign-in';

const here = () => location.origin + location.pathname;
const base64Url = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes)))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
const secret = () => base64Url(crypto.getRandomValues(new Uint8Array(32)));

export async function leaveForProvider({ issuer, clientId, scope, audience }) {
  if (!isSecureContext) throw new Error('Single sign-on needs the console to be served over HTTPS.');
  const discovered = await fetch(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`)
    .then((response) => (response.ok ? response.json() : Promise.reject()))
    .catch(() => {
      throw new Error(`${issuer} does not answer, or does not allow requests from ${location.origin}.`);
    });
  const attempt = {
    provider: { clientId, tokenEndpoint: discovered.token_endpoint },
    state: secret(),
    verifier: secret(),
    returnTo: location.hash,
  };
  sessionStorage.setItem(KEY, JSON.stringify(attempt));
  const target = new URL(discovered.authorization_endpoint);
  Object.entries({
    response_type: 'code',
    scope,
    ...(audience && { audience }),
    client_id: clientId,
    redirect_uri: here(),
    state: attempt.state,
    code_challenge_method: 'S256',
    code_challenge: base64Url(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(attempt.verifier))),
  }).forEach((pair) => target.searchParams.set(...pair));
  location.assign(target);
}

/** Finishes a sign-in if the provider has just sent the browser back, and says whether it has. */
export async function returnFromProvider() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has('state')) return false;
  const attempt = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  history.replaceState(null, '', here() + (attempt?.returnTo ?? ''));
  if (attempt?.state !== answer.get('state')) throw new Error('That sign-in did not begin in this tab. Try again.');
  try {
    if (answer.has('error')) throw new Error(answer.get('error_description') ?? answer.get('error'));
    await credentials.redeem(attempt.provider, {
      grant_type: 'authorization_code',
      code: answer.get('code'),
      redirect_uri: here(),
      code_verifier: attempt.verifier,
    });
  } catch (failure) {
    throw new Error(`The identity provider did not sign you in: ${failure.message}`);
  }
  return true;
}
