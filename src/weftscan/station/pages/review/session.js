// One roll's review: which row is shown, and the changes that are sent for it.

import { get, send } from "../common/api.js";
import { isGap, isReviewed } from "../common/defects.js";
import { showFailure, toast } from "../common/dialog.js";
import { hasOperator, operator } from "../common/operator.js";
import { canUndo } from "./dialogs.js";
import { Queue } from "./queue.js";
import { loadImage, Viewer } from "./viewer.js";

export class Session {
  queue = new Queue();
  history = []; // of the current row
  tool = null; // what has taken over the panel: resizing, adding or joining
  place = null; // where on the cloth the view was sent, when it is on no row
  isBusy = false;
  onchange = () => {};
  #opening;
  #ahead = null; // the next row's picture, loading

  constructor(list, signal) {
    Object.assign(this, { list, signal, viewer: new Viewer(list), path: `rolls/${list.roll.id}` });
    this.queue.update(list.rows);
  }

  /** Takes up rows that the station or another screen has changed. */
  refresh() {
    this.queue.update(this.list.rows);
    const isIdle = !this.queue.current && !this.place && !this.tool && !this.isBusy;
    if (isIdle && this.queue.next) this.open(this.queue.next);
  }

  /** Shows a row, or with none, that the review is done. The panel changes with the picture. */
  async open(row) {
    const ahead = row && this.#ahead?.row === row ? this.#ahead.loading : null;
    const opening = (this.#opening = ahead ?? this.#load(row));
    this.#setBusy(true);
    const { own, history } = await opening;
    if (opening !== this.#opening || this.signal.aborted) return;
    this.queue.id = row?.id ?? null;
    Object.assign(this, { history, tool: null, place: null });
    if (row) this.viewer.show(row, { own, whole: isGap(row) });
    window.history.replaceState(
      null,
      "",
      `#/review/${this.list.roll.id}${row ? `/${row.id}` : ""}`,
    );
    const { next } = this.queue;
    this.#ahead = next && !next.open ? { row: next, loading: this.#load(next) } : null;
    this.#setBusy(false);
  }

  /** Shows the cloth at a place, to look for defects that were missed. */
  browse({ x_mm, y_mm }) {
    this.queue.id = this.tool = null;
    this.place = { x_mm, y_mm, width_mm: 0, length_mm: 0 };
    this.viewer.show(this.place);
    this.onchange();
  }

  use(tool) {
    if (this.tool?.picked) this.viewer.aim(this.queue.current, false); // joining had moved the view
    this.tool = tool;
    this.onchange();
  }

  /** Sends a verdict on the current row, and goes on to the next that waits. */
  judge(action, details = {}) {
    const defect = details.defect ?? this.queue.id;
    return this.#change(async () => {
      await this.#send("reviews", { action, defect, ...details });
      return this.queue.next ?? (isReviewed(this.queue.current ?? {}) ? null : this.queue.current);
    });
  }

  /** Sends a change of shape, and stays on its result. */
  reshape(action, details) {
    return this.#change(
      async () => (await this.#send("reviews", { action, ...details })).defects[0],
    );
  }

  /** Undoes a review, or else this operator's latest, and goes back to its row. */
  undo(review) {
    return this.#change(async () => {
      const isMine = (other) => other.by === operator() && canUndo(other);
      review ??= (await get(`${this.path}/reviews`)).find(isMine);
      if (!review) throw new Error("You have nothing to undo on this roll.");
      const { defects } = await this.#send("undo", { review: review.id }, "Undone: ");
      return defects[0] ?? this.queue.current ?? this.queue.next;
    });
  }

  /** Runs one change at a time, so that a second tap can't judge a row that nobody has seen. */
  async #change(work) {
    if (this.isBusy || !(await hasOperator()) || this.isBusy) return;
    this.#setBusy(true);
    try {
      await this.open(await work());
    } catch (error) {
      showFailure(error);
      this.#setBusy(false);
    }
  }

  async #send(what, body, prefix = "") {
    const { review, ...change } = await send("POST", `${this.path}/${what}`, body);
    this.list.apply(change);
    toast(prefix + review.text);
    return change;
  }

  #setBusy(isBusy) {
    this.isBusy = isBusy;
    this.onchange();
  }

  /** A row's picture and history. Without them it is still shown, on the cloth that is kept. */
  async #load(row) {
    const details = row && (await get(`${this.path}/defects/${row.id}`).catch(() => null));
    const picture = details && !isGap(row) && details.picture;
    const image = picture && (await loadImage(picture.url).catch(() => null));
    return { own: image ? { image, rect: picture.rect } : null, history: details?.history ?? [] };
  }
}
