// Keeps the bearer token for as long as the tab is open, and renews one from an identity provider.

const KEY = 'embargo.credentials';
const RENEW_EARLY = 20_000;

const read = () => JSON.parse(sessionStorage.getItem(KEY));
const write = (kept) => sessionStorage.setItem(KEY, JSON.stringify(kept));

// A provider may accept a refresh token only once, so requests share one renewal.
let renewal;

export const credentials = {
  exist: () => read() !== null,
  keep: (token) => write({ token }),
  forget: () => sessionStorage.removeItem(KEY),

  /** Trades a grant for tokens at the provider's token endpoint. */
  async redeem(provider, grant) {
    const response = await fetch(provider.tokenEndpoint, {
      method: 'POST',
      body: new URLSearchParams({ client_id: provider.clientId, ...grant }),
      signal: AbortSignal.timeout(10_000),
    });
    const reply = await response.json();
    if (!response.ok) throw new Error(reply.error_description ?? reply.error);
    write({
      provider,
      token: reply.access_token,
      refreshToken: reply.refresh_token ?? grant.refresh_token,
      renewAt: Date.now() + reply.expires_in * 1000 - RENEW_EARLY,
    });
  },

  async token() {
    const { provider, refreshToken, renewAt } = read() ?? {};
    if (refreshToken && renewAt && Date.now() >= renewAt) {
      renewal ??= this.redeem(provider, { grant_type: 'refresh_token', refresh_token: refreshToken })
        // The old token may still do; when it does not, the API's answer leads to the sign-in.
        .catch(() => {})
        .finally(() => (renewal = null));
      await renewal;
    }
    return read()?.token;
  },
};
