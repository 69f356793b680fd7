const CIRCLE = 'M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0';

const PATHS = {
  alert: 'M12 3.5 2.5 20h19zM12 10v4.5M12 17.2v.1',
  back: 'm14.5 6-6 6 6 6',
  bulb: 'M9.5 18h5M10.5 21h3M9 15c0-2-3-3-3-6.5a6 5.5 0 0 1 12 0c0 3.5-3 4.5-3 6.5z',
  calendar: 'M4.5 6h15v14h-15zM4.5 10.5h15M8.5 3.5v4M15.5 3.5v4',
  chart: 'M5 20v-7M10 20V5M15 20V9M20 20v-4',
  check: `${CIRCLE}M8 12.3l2.7 2.7 5.3-5.5`,
  clock: `${CIRCLE}M12 7v5l3.2 2`,
  close: 'm6.5 6.5 11 11M17.5 6.5l-11 11',
  copy: 'M9 9h11v11H9zM5.5 15H4V4h11v1.5',
  download: 'M12 4v11M7.5 10.5 12 15l4.5-4.5M4.5 19.5h15',
  edit: 'M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5',
  filter: 'M4 7h16M7 12h10M10 17h4',
  forward: 'm9.5 6 6 6-6 6',
  globe: `${CIRCLE}M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18`,
  leave: 'M10 4H5v16h5M10 12h10M16 8l4 4-4 4',
  list: 'M3.5 5.5h17v13h-17zM4 6.5l8 6.5 8-6.5',
  pause: 'M9 6v12M15 6v12',
  play: 'M8 5.5v13L18.5 12z',
  plus: 'M12 5v14M5 12h14',
  repeat: 'M4 11.5V10a3 3 0 0 1 3-3h13M17 4l3 3-3 3M20 12.5V14a3 3 0 0 1-3 3H4M7 20l-3-3 3-3',
  retry: 'M19.5 13a7.5 7.5 0 1 1-2-6.1L20 9.5M20 4.5v5h-5',
  route: 'M3 12h5c4 0 3-6 7-6h6M8 12c4 0 3 6 7 6h6M18 3l3 3-3 3M18 15l3 3-3 3',
  search: 'M17.5 11a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M16 16l4.5 4.5',
  send: 'M20.5 3.5 3.5 10l7 3.5 3.5 7zM10.5 13.5l10-10',
  stop: `${CIRCLE}M5.7 5.7l12.6 12.6`,
  trash: 'M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13',
  undo: 'M8.5 5 4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H10',
  theme: 'M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5',
};

/** Draws a path in a view box. It is decoration: what it means is always said in words beside it. */
export function drawing(kind, viewBox, path) {
  const make = (tag) => document.createElementNS('http://www.w3.org/2000/svg', tag);
  const svg = make('svg');
  svg.setAttribute('class', kind);
  svg.setAttribute('viewBox', viewBox);
  svg.setAttribute('preserveAspectRatio', 'none');
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(make('path')).setAttribute('d', path);
  return svg;
}

export const icon = (name) => drawing('icon', '0 0 24 24', PATHS[name]);
