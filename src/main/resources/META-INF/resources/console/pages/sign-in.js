import { field, input } from '../forms/controls.js';
import { form } from '../forms/form.js';
import { fill, h } from '../lib/dom.js';
import { leaveForProvider } from '../lib/oidc.js';
import { session, signIn } from '../lib/session.js';
import { button, note } from '../ui/parts.js';
import { brand } from '../ui/shell.js';

/** `failure` is why there is no session; its message is empty on a first visit. */
export function signInPage(failure) {
  const { mode, clientId } = session.login ?? {};
  const trouble = h('div.trouble');
  const explain = ({ message }) => fill(trouble, message && note('bad', message));
  explain(failure);
  if (!mode || mode === 'none') {
    return h(
      'main.gate',
      brand(),
      h('section.card', trouble, button('Try again', { onclick: () => location.reload() })),
    );
  }
  const singleSignOn = mode === 'oidc' && Boolean(clientId);
  const submit = ({ token = '' }) => {
    fill(trouble);
    return signIn(token);
  };
  return h(
    'main.gate',
    brand(),
    h(
      'section.card',
      h('h1', 'Sign in'),
      trouble,
      singleSignOn && [
        button('Continue with single sign-on', {
          kind: 'primary',
          autofocus: true,
          onclick: () => leaveForProvider(session.login).catch(explain),
        }),
        h('p.or', 'or'),
      ],
      form(
        { action: 'Sign in', kind: singleSignOn ? null : 'primary', submit },
        field(
          'Access token',
          input('token', { type: 'password', required: true, autofocus: !singleSignOn }),
          'It is kept in this tab until you close it.',
        ),
      ),
    ),
  );
}
