// A roll's map, with its length from left to right. It is a canvas, to take 10,000 defects.

import { isGap, isInspected, isRejected, toneOf } from "./defects.js";
import { clamp, h, onResize, rem } from "./dom.js";
import { number, roundStep } from "./format.js";
import { legend } from "./parts.js";

const TONES = ["p0", "doubt", "p1", "p2", "p3", "p4"]; // in the order of drawing, the worst on top
const CROWD = 400; // more marks than this are drawn small

export const mapLegend = () =>
  legend([
    ["p1", "1"],
    ["p2", "2"],
    ["p3", "3"],
    ["p4", "4 points"],
    ["doubt", "Doubtful"],
    ["gap", "Not inspected"],
  ]);

/** A canvas's context at the screen's resolution, cleared, and measured in CSS pixels. */
export function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

export class RollMap {
  #shown = null;
  #marks = []; // each row's rectangle on the canvas

  /** `onpick` gets the row that was tapped, if any, and the place on the roll. */
  constructor(onpick) {
    const onclick = ({ offsetX, offsetY }) =>
      this.#shown && onpick(...this.#pick(offsetX, offsetY));
    this.canvas = h("canvas", { role: "img", "aria-label": "Map of the roll", onclick });
    this.element = h(".map", this.canvas);
    onResize(this.canvas, () => this.#draw());
  }

  /** Shows a roll, or only its `lastMm`. `ring` is a rectangle to point out. */
  show({ roll, rows }, { lastMm = null, ring = null } = {}) {
    const length = roll.length_m * 1000;
    // A running roll gets room to grow, so that its map isn't rescaled all the time.
    const step = roundStep(Math.max(length, 10_000) / 5);
    const whole = roll.running ? Math.max(Math.ceil(length / step) * step, 10_000) : length || 1;
    const from = lastMm ? Math.max(length - lastMm, 0) : 0;
    this.#shown = { roll, rows, ring, length, from, span: lastMm ?? whole };
    this.#draw();
  }

  get #height() {
    return this.canvas.clientHeight - 1.375 * rem(); // the rest is the ruler's
  }

  #rectangle({ x_mm, y_mm, width_mm, length_mm }) {
    const { roll, from, span } = this.#shown;
    const [left, right] = roll.view_mm ?? [0, 1];
    const [along, across] = [this.scale.width / span, this.scale.height / (right - left || 1)];
    return [(y_mm - from) * along, (x_mm - left) * across, length_mm * along, width_mm * across];
  }

  #draw() {
    if (!this.#shown || !this.canvas.clientWidth) return;
    const { roll, rows, ring, length, from, span } = this.#shown;
    const context = freshContext(this.canvas);
    const { width, height } = (this.scale = {
      width: this.canvas.clientWidth,
      height: this.#height,
    });
    const end = ((length - from) / span) * width;
    context.fillStyle = colour("ground");
    context.fillRect(0, 0, width, height);
    context.fillStyle = colour("cloth");
    context.fillRect(0, 0, end, height);
    this.#drawRuler(context);

    const visible = [...rows.values()].filter(
      (row) => row.y_mm + row.length_mm >= from && !isRejected(row) && !isInspected(row),
    );
    const least = rem() * (visible.length > CROWD ? 0.16 : 0.5);
    this.#marks = visible.map((row) => ({ row, box: this.#enlarged(row, isGap(row) ? 3 : least) }));
    context.fillStyle = hatching(context);
    for (const { row, box } of this.#marks) if (isGap(row)) context.fillRect(...box);
    this.#drawDefects(context, visible.length > CROWD ? 0 : least / 2);

    if (roll.running) {
      context.fillStyle = colour("ink");
      context.fillRect(Math.min(end, width - 2), 0, 2, height);
    }
    if (ring) {
      const [x, y, w, l] = this.#enlarged(ring, least);
      Object.assign(context, { strokeStyle: colour("ink"), lineWidth: 2 });
      context.beginPath();
      context.roundRect(x - 4, y - 4, w + 8, l + 8, least);
      context.stroke();
    }
  }

  #drawDefects(context, radius) {
    const byTone = Map.groupBy(this.#marks, ({ row }) => toneOf(row));
    for (const tone of TONES) {
      context.fillStyle = colour(tone);
      for (const { box } of byTone.get(tone) ?? []) {
        if (radius) {
          context.beginPath();
          context.roundRect(...box, radius);
          context.fill();
        } else context.fillRect(...box); // several times quicker
      }
    }
  }

  #drawRuler(context) {
    const [{ from, span }, { width, height }] = [this.#shown, this.scale];
    const step = roundStep((span / width) * 4.5 * rem());
    context.font = `${0.8125 * rem()}px Inter, sans-serif`;
    for (let mm = Math.ceil(from / step) * step; mm <= from + span; mm += step) {
      const x = Math.round(((mm - from) / span) * width);
      const text = `${number(mm / 1000, step < 100 ? 2 : step < 1000 ? 1 : 0)} m`;
      const textWidth = context.measureText(text).width;
      context.fillStyle = "#ffffff14";
      context.fillRect(x, 0, 1, height);
      context.fillStyle = colour("faint");
      context.fillText(
        text,
        clamp(x - textWidth / 2, 0, width - textWidth),
        height + 1.125 * rem(),
      );
    }
  }

  /** A row's rectangle, made large enough to see, and kept on the cloth. */
  #enlarged(row, least) {
    const [x, y, w, l] = this.#rectangle(row);
    const [wide, high] = [Math.max(w, least), clamp(l, least, this.scale.height)];
    const left = w < least ? clamp(x + (w - wide) / 2, 0, this.scale.width - wide) : x;
    return [left, clamp(y + (l - high) / 2, 0, this.scale.height - high), wide, high];
  }

  #pick(x, y) {
    const reach = rem(); // about half a fingertip
    let [nearest, least] = [null, Infinity];
    for (const { row, box } of this.#marks) {
      const [left, top, w, l] = box;
      const distance = Math.hypot(x - clamp(x, left, left + w), y - clamp(y, top, top + l));
      const rank = distance + (isGap(row) ? reach / 2 : 0); // a defect in a gap can be picked
      if (distance <= reach && rank < least) [nearest, least] = [row, rank];
    }
    const { roll, length, from, span } = this.#shown;
    const [left, right] = roll.view_mm ?? [0, 0];
    const x_mm = left + clamp(y / this.scale.height, 0, 1) * (right - left);
    return [nearest, { x_mm, y_mm: Math.min(from + (x / this.scale.width) * span, length) }];
  }
}

function hatching(context) {
  const tile = new OffscreenCanvas(8, 8).getContext("2d");
  tile.fillStyle = colour("ground");
  tile.fillRect(0, 0, 8, 8);
  Object.assign(tile, { strokeStyle: colour("gap"), lineWidth: 2.5 });
  tile.stroke(new Path2D("M-2 10L10-2M-2 2L2-2M6 10l4-4"));
  return context.createPattern(tile.canvas, "repeat");
}
