// A window on the roll that pans and zooms. It shows a defect's own picture at full resolution,
// and fetches the cloth around it as the view moves off that.

import { url } from "../common/api.js";
import { clamp, fill, h, onResize, rem, setStyle, setText } from "../common/dom.js";
import { number, place, roundStep } from "../common/format.js";
import { onGestures } from "./gestures.js";
import { between, clothOf, contains, distance, overlap } from "./rectangles.js";

const MOST_ZOOM = 12; // screen pixels to a camera pixel
const MOST_CLOTH_PX = 40e6; // the station cuts out no more than 64 megapixels at once
const SETTLE_MS = 120;

export async function loadImage(src) {
  const image = h("img", { src, alt: "", draggable: "false" });
  await image.decode();
  return image;
}

export class Viewer {
  onmove = () => {};
  #view = { x: 0, y: 0, scale: 1 }; // the place at the centre, and screen pixels to a millimetre
  #target = null; // what the view was aimed at
  #isWhole = false;
  #isAimed = false; // until the operator moves it
  #own = null; // the defect's picture, as `{image, rect}`
  #around = null; // the cloth behind that, likewise
  #pictures = h(".pictures");
  #ruler = h(".ruler");
  #note = h("p.note");
  #timer;

  constructor(list) {
    this.list = list;
    this.layer = h(".layer"); // for boxes
    this.element = h(".viewer", this.#pictures, this.#note, this.layer, this.#ruler);
    onResize(this.element, () => (this.#isAimed ? this.aim() : this.#place()));
    onGestures(this.element, {
      pan: (dx, dy) => this.pan(dx, dy),
      zoom: (...how) => this.zoom(...how),
    });
  }

  /** Screen pixels to a millimetre at which a camera pixel is a screen pixel. */
  get #native() {
    return 1 / Math.min(...this.list.roll.mm_per_px);
  }

  get scale() {
    return this.#view.scale;
  }

  /** Whether the picture is a small one of `weftscan roll`, which has no place and has its box. */
  get isFixed() {
    return Boolean(this.#own && !this.#own.rect);
  }

  get visible() {
    const { x, y, scale } = this.#view;
    const [across, along] = [
      this.element.clientWidth / scale / 2,
      this.element.clientHeight / scale / 2,
    ];
    return between(x - across, y - along, x + across, y + along);
  }

  /** Shows a rectangle, on its own picture if it has one. */
  show(target, { own = null, whole = false } = {}) {
    [this.#own, this.#around] = [own, null];
    setText(this.#note, this.isFixed ? "Only a small picture of this is kept." : "");
    this.element.classList.toggle("fixed", this.isFixed);
    this.aim(target, whole);
  }

  /** Centres a rectangle at full resolution or more, or shrinks it until it shows `whole`. */
  aim(target = this.#target, whole = this.#isWhole) {
    [this.#target, this.#isWhole, this.#isAimed] = [target, whole, true];
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!target || !width) return;
    const [own, native] = [this.#own?.rect, this.#native];
    const fitting = Math.min((0.85 * width) / target.width_mm, (0.8 * height) / target.length_mm);
    // Its own picture should fill the view, and a speck should be large enough to judge.
    const longest = Math.max(target.width_mm, target.length_mm) || Infinity;
    const wanted = Math.max(own ? width / own.width_mm : 0, (0.1 * height) / longest, native);
    const least = whole ? 0 : native / devicePixelRatio;
    const scale = this.#allowed(clamp(Math.min(fitting, wanted), least, 4 * native));
    // Of what is too large for the view, show the part in its own picture, or else its start.
    const start = { ...target, length_mm: Math.min(target.length_mm, (0.8 * height) / scale) };
    const part =
      scale > fitting && own && distance(own, target) === 0 ? overlap(own, target) : start;
    this.#view = { x: part.x_mm + part.width_mm / 2, y: part.y_mm + part.length_mm / 2, scale };
    this.#place();
  }

  /** Goes back to what was aimed at. From there, it swaps the whole and the close view. */
  aimAgain() {
    this.aim(this.#target, this.#isAimed !== this.#isWhole);
  }

  /** Moves the cloth by screen pixels. */
  pan(dx, dy) {
    const { x, y, scale } = this.#view;
    this.#moveTo({ x: x - dx / scale, y: y - dy / scale, scale });
  }

  /** Zooms about a point, in screen pixels from the centre. */
  zoom(factor, dx = 0, dy = 0) {
    const { x, y, scale: before } = this.#view;
    const scale = this.#allowed(before * factor);
    const shift = 1 / before - 1 / scale;
    this.#moveTo({ x: x + dx * shift, y: y + dy * shift, scale });
  }

  /** The place on the roll under a pointer. */
  pointAt({ clientX, clientY }) {
    const [{ left, top }, { x_mm, y_mm }] = [this.element.getBoundingClientRect(), this.visible];
    return [x_mm + (clientX - left) / this.scale, y_mm + (clientY - top) / this.scale];
  }

  /** Lays an element over a rectangle of the roll. */
  put(element, rectangle, visible = this.visible) {
    const px = (mm) => `${mm * this.scale}px`;
    setStyle(element, {
      left: px(rectangle.x_mm - visible.x_mm),
      top: px(rectangle.y_mm - visible.y_mm),
      width: px(rectangle.width_mm),
      height: px(rectangle.length_mm),
    });
    return element;
  }

  #allowed(scale) {
    const { clientWidth: width, clientHeight: height } = this.element;
    const [across, along] = this.list.roll.mm_per_px;
    const clothPx = clothOf(this.list.roll).width_mm / across;
    const least = Math.max(
      (0.5 * width) / (clothPx * across),
      (clothPx * height) / along / MOST_CLOTH_PX,
    );
    return clamp(scale, Math.min(least, this.#native), MOST_ZOOM * this.#native);
  }

  #moveTo(view) {
    [this.#view, this.#isAimed] = [view, false];
    this.#place();
  }

  #place() {
    if (!this.#target) return;
    this.#keepOnCloth();
    const [visible, pictures] = [this.visible, [this.#around, this.#own].filter(Boolean)];
    for (const { image, rect } of pictures) if (rect) this.put(image, rect, visible);
    fill(
      this.#pictures,
      pictures.map(({ image }) => image),
    );
    const mm = roundStep((4 * rem()) / this.scale);
    setText(this.#ruler, `${number(mm, mm < 1 ? 1 : 0)} mm`);
    setStyle(this.#ruler, { width: `${mm * this.scale}px` });
    this.onmove();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#fetchAround(), SETTLE_MS);
  }

  /** Keeps the view within the cloth, but for a margin in which an edge's defects have room. */
  #keepOnCloth() {
    const [cloth, visible, margin] = [
      clothOf(this.list.roll),
      this.visible,
      (3 * rem()) / this.scale,
    ];
    const within = (centre, start, size, seen) => {
      const half = Math.min(seen / 2 - margin, size / 2);
      return clamp(centre, start + half, start + size - half);
    };
    this.#view.x = within(this.#view.x, cloth.x_mm, cloth.width_mm, visible.width_mm);
    this.#view.y = within(this.#view.y, cloth.y_mm, cloth.length_mm, visible.length_mm);
  }

  async #fetchAround() {
    if (this.isFixed || !this.element.isConnected) return;
    const [timer, { roll }] = [this.#timer, this.list];
    const rect = overlap(this.visible, clothOf(roll));
    if (
      [this.#own, this.#around].some(
        (has) => has && contains(has.rect, rect) && (has.scale ?? Infinity) >= this.scale,
      )
    )
      return;
    const px = Math.min(
      Math.ceil(Math.max(rect.width_mm, rect.length_mm) * this.scale * devicePixelRatio),
      4096,
    );
    const image = await loadImage(url(`rolls/${roll.id}/cloth.jpg`, { ...rect, px })).catch(
      () => null,
    );
    if (timer !== this.#timer) return; // the view has moved on
    const isBlank = !image && !(this.#own && distance(this.#own.rect, rect) === 0);
    setText(
      this.#note,
      isBlank ? `No picture is kept of the cloth at ${place(this.#view.y)}.` : "",
    );
    if (!image) return;
    this.#around = { image, rect, scale: this.scale };
    this.#pictures.prepend(this.put(image, rect));
  }
}
