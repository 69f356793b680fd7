// Signs in, then shows the page that the address names.
import { loadZones } from './forms/time-fields.js';
import { notePlace, place } from './lib/router.js';
import { may, openSession } from './lib/session.js';
import { composePage } from './pages/compose.js';
import { destinationsPage } from './pages/destinations.js';
import { lookUpPage } from './pages/look-up.js';
import { messagePage } from './pages/message.js';
import { messagesPage } from './pages/messages.js';
import { overviewPage } from './pages/overview.js';
import { problemsPage } from './pages/problems.js';
import { schedulesPage } from './pages/schedules.js';
import { signInPage } from './pages/sign-in.js';
import { button, card, empty } from './ui/parts.js';
import { shell } from './ui/shell.js';

/** The pages that this caller can use, by the first part of their address. The first is home. */
function pages() {
  const all = [
    may.read && { name: 'overview', title: 'Overview', icon: 'chart', show: overviewPage },
    {
      name: 'messages',
      title: 'Messages',
      icon: 'list',
      show: (at) => (at.id ? messagePage : may.read ? messagesPage : lookUpPage)(at),
    },
    may.read && { name: 'problems', title: 'Problems', icon: 'alert', show: problemsPage },
    { name: 'schedules', title: 'Schedules', icon: 'repeat', show: schedulesPage },
    may.readDestinations && { name: 'destinations', title: 'Destinations', icon: 'route', show: destinationsPage },
    may.write && { name: 'new', title: 'New message', show: composePage },
  ];
  return all.filter(Boolean);
}

const missingPage = () =>
  card(
    {},
    empty('search', 'There is no such page', 'Or your role may not use it.', button('Go to the start', { href: '#/' })),
  );

function start() {
  const available = pages();
  const frame = shell(available.filter((page) => page.icon));
  let visit;
  const show = () => {
    notePlace();
    visit?.abort();
    visit = new AbortController();
    const at = { ...place(), signal: visit.signal };
    const page = at.page ? available.find(({ name }) => name === at.page) : available[0];
    document.title = `${page?.title ?? 'Not found'} · Embargo`;
    frame.show(page?.name, page ? page.show(at) : missingPage());
  };
  addEventListener('hashchange', show);
  show();
}

try {
  await openSession();
  await loadZones();
  start();
} catch (failure) {
  document.body.replaceChildren(signInPage(failure));
}
