// The cloth going by, with a box around each defect. It shows an alarm in its place.

import { request, url } from "../common/api.js";
import { isGap, isRejected, nameOf, toneOf } from "../common/defects.js";
import { clamp, h, onResize, rem, setText, slot, throttled } from "../common/dom.js";
import { place } from "../common/format.js";
import { icon } from "../common/icons.js";
import { colour, freshContext } from "../common/map.js";
import { emptyState } from "../common/parts.js";
import { followStatus, listen, station } from "../common/station.js";
import { currentAlarms } from "../shell/alarms.js";

const REDRAW_MS = 500;
const UNSEEN = ["lost", "blind", "unknown_cloth", "source", "fault"]; // cloth isn't being judged

/** `currentList` gives the rows of the roll that is shown. */
export function clothView(currentList, signal) {
  const canvas = h("canvas", { role: "img", "aria-label": "The cloth going by" });
  const [caption, cover] = [h("p.caption"), h(".cover")];
  const showCover = slot(cover, coverOf);
  let shown = null; // the picture, with its place on the roll
  let [frame, isLoading] = [null, false];

  async function load(next) {
    isLoading = true;
    try {
      const response = await request(url("live.jpg", { f: next }));
      if (response.status !== 204) {
        const picture = await createImageBitmap(await response.blob());
        shown?.picture.close();
        shown = { picture, area: response.headers.get("X-Cloth-Mm").split(",").map(Number) };
      }
      frame = next;
      draw();
    } catch {
      // The next status tries again, and a station that is gone raises its own alarm.
    }
    isLoading = false;
  }

  function draw() {
    if (!shown || !canvas.clientWidth) return;
    const context = freshContext(canvas);
    const [x, y, width, length] = shown.area;
    const scale = canvas.clientWidth / width;
    // The whole width always shows. If the length doesn't fit, the oldest cloth is cut off.
    const spare = canvas.clientHeight - length * scale;
    const top = Math.min(spare, spare / 2);
    context.drawImage(shown.picture, 0, top, width * scale, length * scale);
    setText(caption, `At the camera: ${place(y + length)}`);
    for (const row of currentList()?.rows.values() ?? []) {
      if (row.y_mm > y + length || row.y_mm + row.length_mm < y || isGap(row) || isRejected(row))
        continue;
      const box = [row.x_mm - x, row.y_mm - y, row.width_mm, row.length_mm].map((mm) => mm * scale);
      box[1] += top;
      if (box[1] + box[3] > 0) drawBox(context, row, box);
    }
  }

  function showState() {
    const alarm = currentAlarms().find(
      ({ kind, level }) => level === "stop" && UNSEEN.includes(kind),
    );
    showCover(
      alarm?.kind,
      alarm?.headline,
      station.status.roll?.length_m > 0,
      Boolean(station.status.roll),
    );
  }

  onResize(canvas, draw);
  listen("defects", throttled(draw, REDRAW_MS), signal);
  listen("lost", showState, signal);
  followStatus((status) => {
    showState();
    if (status.frame !== frame && !isLoading) load(status.frame);
  }, signal);
  return h("section.cloth", canvas, caption, cover);
}

function coverOf(kind, headline, hasCloth, isRunning) {
  if (kind) {
    const text = kind === "lost" ? "Trying again…" : "Cloth that passes now is not inspected";
    return h(
      ".unseen",
      icon(kind === "lost" ? "unplugged" : "alarm"),
      h("strong", headline),
      h("p", text),
    );
  }
  if (hasCloth) return null;
  return isRunning
    ? emptyState("camera", "Waiting for cloth", "Start the machine.")
    : emptyState(
        "rolls",
        "Ready for a roll",
        "Start one to give it a name, or just run the cloth.",
      );
}

function drawBox(context, row, [x, y, width, height]) {
  const [unit, tone] = [rem(), colour(toneOf(row))];
  const margin = 0.375 * unit; // the line must not hide a thin defect
  context.beginPath();
  context.roundRect(x - margin, y - margin, width + 2 * margin, height + 2 * margin, margin / 2);
  Object.assign(context, { strokeStyle: "#000a", lineWidth: 0.3 * unit }).stroke();
  Object.assign(context, { strokeStyle: tone, lineWidth: 0.15 * unit }).stroke();

  context.font = `600 ${0.875 * unit}px Inter, sans-serif`;
  const name = nameOf(row);
  const [wide, high] = [context.measureText(name).width + 2 * margin, 1.375 * unit];
  const left = clamp(x - margin, 0, context.canvas.clientWidth - wide);
  const top = Math.max(y - margin - high - 3, 0);
  context.beginPath();
  context.roundRect(left, top, wide, high, margin / 2);
  Object.assign(context, { fillStyle: tone }).fill();
  Object.assign(context, { fillStyle: colour("ground") }).fillText(name, left + margin, top + unit);
}
