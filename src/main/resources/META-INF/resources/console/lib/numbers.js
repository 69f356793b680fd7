const whole = new Intl.NumberFormat('en');
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const count = (n) => whole.format(n);
export const compact = (n) => short.format(n);
export const messages = (n) => `${count(n)} ${n === 1 ? 'message' : 'messages'}`;

export function bytes(n) {
  if (n < 1024) return `${n} B`;
  return n < 1024 ** 2 ? `${rounded.format(n / 1024)} KiB` : `${rounded.format(n / 1024 ** 2)} MiB`;
}

export const SECONDS_IN = { second: 1, minute: 60, hour: 3600, day: 86400 };

/** A rate as [amount, unit], in the shortest unit that makes it at least one. */
export function inHandyUnit(perSecond) {
  const unit = Object.keys(SECONDS_IN).find((name) => perSecond * SECONDS_IN[name] >= 0.999999) ?? 'second';
  return [Number((perSecond * SECONDS_IN[unit]).toPrecision(12)), unit];
}

export const per = (unit) => `${unit === 'hour' ? 'an' : 'a'} ${unit}`;

export const roughly = (n) => rounded.format(n);
