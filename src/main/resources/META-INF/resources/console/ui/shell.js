// What surrounds every page: navigation, the search box, the viewer's choices and the keyboard's shortcuts.
import { input } from '../forms/controls.js';
import { fill, h, keepingFocus, repaint } from '../lib/dom.js';
import { compact } from '../lib/numbers.js';
import { onPulse, startPulse } from '../lib/pulse.js';
import { go, link, place, reload } from '../lib/router.js';
import { may, session, signOut } from '../lib/session.js';
import { ownZone, shownZone, showUtc, zoneName } from '../lib/time.js';
import { dialog } from './dialog.js';
import { icon } from './icons.js';
import { button, facts, iconButton, note } from './parts.js';

const root = document.documentElement;
root.dataset.theme = localStorage.getItem('embargo.theme') ?? '';

export const brand = () =>
  h('a.brand', { href: '#/' }, h('img', { src: 'console/logo.svg', alt: '' }), h('span', 'Embargo'));

export function shell(pages) {
  const links = new Map(
    pages.map((page) => [page.name, h('a', { href: link(page.name) }, icon(page.icon), h('span', page.title))]),
  );
  const search = input('search', {
    type: 'search',
    'aria-label': 'Search',
    placeholder: 'Id, key, message id or correlation id',
  });
  const alarm = h('div.trouble');
  const main = h('main', { tabindex: -1 });
  const find = (event) => {
    event.preventDefault();
    main.focus();
    go(link('messages', { search: search.value.trim() || null }));
  };
  fill(
    document.body,
    h('button.skip', { onclick: () => main.focus() }, 'Skip to the content'),
    h('aside.sidebar', brand(), h('nav', { 'aria-label': 'Pages' }, [...links.values()]), choices(pages)),
    h(
      'div.content',
      h(
        'div.topbar',
        h('form.search', { role: 'search', onsubmit: find }, icon('search'), search, h('kbd', '/')),
        may.write &&
          button('New message', { href: link('new'), icon: 'plus', kind: 'primary', 'aria-label': 'New message' }),
      ),
      alarm,
      main,
    ),
    h('div.toasts', { role: 'status' }),
  );
  listenForShortcuts(pages, search);
  if (may.read) watchServers(links.get('problems'), alarm);
  let shown;
  return {
    show(name, content) {
      links.forEach((anchor, page) => (anchor.ariaCurrent = page === name ? 'page' : null));
      search.value = place().query.search ?? '';
      const path = location.hash.split('?')[0];
      // A tab or a filter leads to the same page, where the keyboard should stay as it is.
      if (path === shown && main.contains(document.activeElement)) {
        keepingFocus(main, () => fill(main, content));
        return;
      }
      fill(main, content);
      scrollTo(0, 0);
      if (shown !== undefined) (main.querySelector('[autofocus]') ?? main).focus({ preventScroll: true });
      shown = path;
    },
  };
}

function watchServers(problemsLink, alarm) {
  const tally = problemsLink.appendChild(h('span.tally'));
  onPulse(({ stats, status, failure }) => {
    const problems = stats ? stats.counts.failed + stats.counts.rejected + stats.retrying : 0;
    repaint(tally, problems > 0 && compact(problems));
    repaint(alarm, trouble(status, failure));
  });
  startPulse();
}

function trouble(status, failure) {
  if (status?.database.up === false)
    return note(
      'bad',
      h('strong', 'PostgreSQL cannot be reached. '),
      'Nothing is taken in or released until it is back. Nothing is lost.',
    );
  if (failure) return note('bad', h('strong', `${failure.message} `), 'What you see may be out of date.');
  if (status?.broker.up === false)
    return note(
      'warn',
      h('strong', 'RabbitMQ is not taking messages. '),
      'What falls due waits, and leaves when it is back.',
    );
  return null;
}

function choices(pages) {
  const { name, roles, tenant } = session.me;
  const zone = h('span');
  const nameZone = () => fill(zone, zoneName(shownZone()));
  const switchZone = () => {
    showUtc(shownZone() !== 'UTC');
    nameZone();
    if (place().page !== 'new') reload();
  };
  nameZone();
  return h(
    'footer',
    h(
      'div.choices',
      h(
        'button.button.zone',
        { 'data-kind': 'quiet', title: `Switch times between ${ownZone} and UTC`, onclick: switchZone },
        icon('globe'),
        zone,
      ),
      iconButton('Switch between light and dark', 'theme', switchTheme),
      h(
        'button.button.keys',
        {
          'data-kind': 'quiet',
          'aria-label': 'Keyboard shortcuts',
          title: 'Keyboard shortcuts',
          onclick: () => showShortcuts(pages),
        },
        '?',
      ),
    ),
    session.login.mode !== 'none' &&
      h(
        'div.account',
        h(
          'div',
          h('div.first', name),
          h('div.second', [...roles, tenant === '' ? 'no tenant' : tenant].filter(Boolean).join(' · ')),
        ),
        iconButton('Sign out', 'leave', signOut),
      ),
  );
}

function switchTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const wanted = (root.dataset.theme || system) === 'dark' ? 'light' : 'dark';
  // Choosing what the system has goes back to following it.
  root.dataset.theme = wanted === system ? '' : wanted;
  localStorage.setItem('embargo.theme', root.dataset.theme);
}

function showShortcuts(pages) {
  const keys = (...names) => names.map((name) => h('kbd', name));
  dialog(
    'Keyboard shortcuts',
    facts([
      ['Search', keys('/')],
      ['New message', may.write && keys('n')],
      ...pages.map(({ name, title }) => [title, keys('g', name[0])]),
      ['Next or previous row', keys('j', 'k')],
      ['Along the chart', keys('←', '→')],
    ]),
  );
}

function listenForShortcuts(pages, search) {
  let previous;
  addEventListener('keydown', (event) => {
    const typing = event.target.matches('input, textarea, select');
    if (typing || event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog')) return;
    const page = previous === 'g' && pages.find(({ name }) => name[0] === event.key);
    previous = event.key;
    const action = page
      ? () => go(link(page.name))
      : {
          '/': () => search.select(),
          '?': () => showShortcuts(pages),
          j: () => step(1),
          k: () => step(-1),
          n: may.write && (() => go(link('new'))),
        }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

function step(by) {
  const rows = [...document.querySelectorAll('main a.row-link')];
  rows[Math.max(0, rows.indexOf(document.activeElement) + by)]?.focus();
}
