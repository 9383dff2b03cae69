// How a defect is named and coloured, and a roll's list of them, kept up to date.

import { get, url } from "./api.js";
import { h } from "./dom.js";
import { count, number, sentence } from "./format.js";
import { icon } from "./icons.js";
import { bar } from "./parts.js";
import { listen } from "./station.js";

export const isGap = (row) => row.kind === "gap";
export const isInspected = (row) => row.label === "inspected";
export const isRejected = (row) => row.review === "rejected";
export const isReviewed = (row) => Boolean(row.review) || isInspected(row);

export function nameOf(row) {
  if (isGap(row)) return isInspected(row) ? "Inspected by eye" : "Not inspected";
  return sentence(row.class);
}

/** The colour of a row on maps, boxes and tags. */
export function toneOf(row) {
  if (isGap(row)) return "gap";
  return row.doubtful && !isRejected(row) ? "doubt" : `p${row.points}`;
}

/** What a row does to the grade, in a word or two. */
export function effectOf(row) {
  if (isGap(row)) return isInspected(row) ? "Cleared" : "Gap";
  if (isRejected(row)) return "Rejected";
  return row.doubtful ? "Doubtful" : count(row.points, "point");
}

/** A close-up. Its icon shows where there is no picture. */
export function thumbnail(address, iconName = "camera") {
  const onerror = ({ target }) => target.remove();
  const picture = address && h("img", { loading: "lazy", src: address, alt: "", onerror });
  return h("span.thumbnail", icon(iconName), picture);
}

export function thumbnailOf(roll, row) {
  if (isGap(row)) return h("span.thumbnail.hatched");
  // The query makes the browser ask again for a defect that has grown, at most once a metre.
  const version = row.open ? Math.floor(row.length_mm / 1000) : null;
  return thumbnail(url(`rolls/${roll.id}/defects/${row.id}/thumbnail.jpg`, { version }));
}

/** Bars for `[class, count]` pairs, the commonest first. */
export function classBars(counts) {
  const sorted = [...counts].sort((a, b) => b[1] - a[1]);
  if (!sorted.length) return h("p.faint", "No defects.");
  const row = ([name, n]) => [
    h("span.cut", sentence(name)),
    bar(n / sorted[0][1], "accent"),
    h("b", number(n)),
  ];
  return h(".class-bars", sorted.map(row));
}

/** A roll and its rows by id. It follows the station's events, and calls `onchange` after each. */
export class RollDefects {
  rows = new Map();
  onchange = () => {};
  #missed = null; // the changes that arrive during a load, and may be newer than its answer

  constructor(roll, signal) {
    this.roll = roll;
    listen("defects", ({ roll, ...change }) => roll === this.roll.id && this.apply(change), signal);
    listen("roll", (roll) => roll.id === this.roll.id && this.apply({ roll }), signal);
    listen("status", ({ roll }) => roll?.id === this.roll.id && this.apply({ roll }), signal);
    listen("connected", () => this.load().catch(() => {}), signal); // a failure shows as `lost`
  }

  async load() {
    const missed = (this.#missed = []);
    const path = `rolls/${this.roll.id}`;
    const [roll, rows] = await Promise.all([get(path), get(`${path}/defects`)]);
    if (missed !== this.#missed) return;
    this.#missed = null;
    this.roll = roll;
    this.rows = new Map(rows.map((row) => [row.id, row]));
    missed.forEach((change) => this.#take(change));
    this.onchange(true);
  }

  apply(change) {
    this.#missed?.push(change);
    this.#take(change);
    this.onchange("defects" in change);
  }

  #take({ roll, defects = [], removed = [] }) {
    this.roll = roll ?? this.roll;
    for (const row of defects) this.rows.set(row.id, row);
    for (const id of removed) this.rows.delete(id);
  }
}
