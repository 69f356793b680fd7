// Shows times. Reading them is the service's job: forms send what was typed, with its zone.
import { h } from './dom.js';
import { roughly } from './numbers.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
export const shownZone = () => (localStorage.getItem('embargo.utc') ? 'UTC' : ownZone);
export const showUtc = (on) => localStorage.setItem('embargo.utc', on ? 'yes' : '');

// The database's clock decides, so "in 5 min" counts from it and not from this device's.
let ahead = 0;
export const now = () => Date.now() + ahead;

export function setClock(databaseTime) {
  const measured = Date.parse(databaseTime) - Date.now();
  ahead = Math.abs(measured) < 1000 ? 0 : measured;
}

export const zoneName = (zone) => zone.replaceAll('_', ' ');

const formats = new Map();

/** The service also takes fixed offsets in spellings that a browser does not, such as Z and GMT+01:00. */
const forBrowser = (zone) => zone.replace(/^Z$/, 'UTC').replace(/^(?:UTC|GMT|UT)(?=[+-])/, '');

function fields(time, timeZone) {
  if (!formats.has(timeZone)) {
    const digits = { day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' };
    formats.set(
      timeZone,
      new Intl.DateTimeFormat('en', {
        timeZone: forBrowser(timeZone),
        weekday: 'short',
        year: 'numeric',
        month: 'short',
        ...digits,
      }),
    );
  }
  return Object.fromEntries(
    formats
      .get(timeZone)
      .formatToParts(new Date(time))
      .map(({ type, value }) => [type, value]),
  );
}

export function clockTime(time, zone = shownZone()) {
  const { hour, minute } = fields(time, zone);
  return `${hour}:${minute}`;
}

export function date(time, zone = shownZone()) {
  const { weekday, day, month, year } = fields(time, zone);
  return `${weekday} ${day} ${month}${year === fields(now(), zone).year ? '' : ` ${year}`}`;
}

export const dateTime = (time, zone = shownZone()) =>
  `${date(time, zone)}, ${clockTime(time, zone)}:${fields(time, zone).second}`;

/** In ISO 8601, without an offset. */
export function wallTime(time, zone = shownZone()) {
  const { year, month, day, hour, minute, second } = fields(time, zone);
  const number = String('JanFebMarAprMayJunJulAugSepOctNovDec'.indexOf(month) / 3 + 1);
  return `${year.padStart(4, '0')}-${number.padStart(2, '0')}-${day.padStart(2, '0')}T${hour}:${minute}:${second}`;
}

/** The latest whole step on the shown zone's clock, such as the last full hour or midnight. */
export function floor(time, step) {
  const whole = time - (time % 1000);
  return whole - (Date.parse(`${wallTime(whole)}Z`) % step);
}

export function duration(millis) {
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (millis < 10_000) return `${roughly(Math.round(millis / 100) / 10)} s`;
  const units = [
    [365 * DAY, 'y'],
    [DAY, 'd'],
    [HOUR, 'h'],
    [MINUTE, 'min'],
    [1000, 's'],
  ];
  const first = units.findIndex(([size]) => millis >= size);
  const [[size, unit], smaller] = units.slice(first);
  const most = Math.floor(millis / size);
  const rest = smaller && most < 10 ? Math.floor((millis % size) / smaller[0]) : 0;
  return `${most} ${unit}${rest ? ` ${rest} ${smaller[1]}` : ''}`;
}

/** The service's PT169H30M as "7d 1h 30m", which it reads too. */
export const shortDuration = (iso) =>
  iso
    .slice(2)
    .toLowerCase()
    .replace(/^\d+h/, (text) => `${Math.floor(parseInt(text) / 24)}d${parseInt(text) % 24}h`)
    .match(/[\d.]+[dhms]/g)
    .filter((part) => parseFloat(part) > 0)
    .join(' ');

function relative(time) {
  const seconds = Math.round((new Date(time) - now()) / 1000);
  if (seconds === 0) return 'now';
  return seconds > 0 ? `in ${duration(seconds * 1000)}` : `${duration(-seconds * 1000)} ago`;
}

const stamp = (selector, time, text) => {
  const utc = new Date(time).toISOString();
  return h(selector, { datetime: utc, title: `${utc.replace('T', ' ').replace('Z', '')} UTC` }, text);
};

/** Pointing at it gives UTC. */
export const moment = (time, zone) => stamp('time', time, dateTime(time, zone));

/** "in 5 min", kept up to date. */
export const fromNow = (time) => stamp('time.relative', time, relative(time));

setInterval(() => {
  for (const element of document.querySelectorAll('time.relative')) {
    const text = relative(element.dateTime);
    if (element.textContent !== text) element.textContent = text;
  }
}, 1000);
