// The order of review: doubtful defects, the other defects, the gaps, and what was done before.

import { isGap, isReviewed } from "../common/defects.js";

export class Queue {
  rows = [];
  id = null; // of the current row
  #ranks = new Map(); // a row keeps its rank once it is reviewed, so that going back finds it

  update(rows) {
    for (const row of rows.values()) {
      if (!isReviewed(row)) this.#ranks.set(row.id, isGap(row) ? 2 : row.doubtful ? 0 : 1);
    }
    const rank = (row) => this.#ranks.get(row.id) ?? 3;
    this.rows = [...rows.values()].sort(
      (a, b) => rank(a) - rank(b) || a.y_mm - b.y_mm || a.id - b.id,
    );
    this.waiting = this.rows.filter((row) => !isReviewed(row)).length;
  }

  get index() {
    return this.rows.findIndex((row) => row.id === this.id);
  }

  get current() {
    return this.rows[this.index];
  }

  /** The row `steps` on from the current one, going round at the ends. */
  beside(steps) {
    const from = this.index < 0 && steps < 0 ? 0 : this.index;
    return this.rows.at((from + steps) % this.rows.length);
  }

  /** The first row after the current one that waits for review, or else the first that does. */
  get next() {
    const index = this.index;
    const waits = (row, at) => at !== index && !isReviewed(row);
    return this.rows.find((row, at) => at > index && waits(row, at)) ?? this.rows.find(waits);
  }
}
