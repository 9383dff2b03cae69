// Numbers and times as people read them.

const formats = new Map();

/** A number with thousands marks and a fixed count of decimals. */
export function number(value, decimals = 0) {
  if (value == null) return "–";
  if (!formats.has(decimals)) {
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    formats.set(decimals, new Intl.NumberFormat("en", digits));
  }
  return formats.get(decimals).format(value);
}

/** "1 defect", "2 defects". */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** A place along the roll, to the centimetre. */
export const place = (mm) => `${number(mm / 1000, 2)} m`;

/** A length of cloth. One of less than a metre keeps its centimetres, and is never shown as 0. */
export const metres = (m) =>
  m > 0 && m < 0.01 ? "under 0.01 m" : `${number(m, m > 0 && m < 1 ? 2 : 1)} m`;

/** A box's width and length. */
export function size({ width_mm, length_mm }) {
  const side = (mm) => number(mm, mm < 10 ? 1 : 0);
  return `${side(width_mm)} × ${side(length_mm)} mm`;
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const CLOCK = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });
const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });

export const clock = (time) => CLOCK.format(new Date(time));

const RECENT_MS = 300 * 864e5; // a date within this needs no year

export function day(time) {
  const date = new Date(time);
  return (Date.now() - date < RECENT_MS ? DAY : DATE).format(date);
}

/** "Today 14:05", "3 Jan 14:05". */
export function moment(time) {
  const isToday = new Date(time).toDateString() === new Date().toDateString();
  return `${isToday ? "Today" : day(time)} ${clock(time)}`;
}

/** The smallest of 1, 2, 5, 10, 20 and so on that is at least `least`, for an axis's steps. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least);
}
