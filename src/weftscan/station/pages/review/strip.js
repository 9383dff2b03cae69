// The stretch of the queue around the current row, between the buttons that step through it.

import { isRejected, isReviewed, nameOf, thumbnailOf, toneOf } from "../common/defects.js";
import { clamp, fill, h, onResize } from "../common/dom.js";
import { place } from "../common/format.js";
import { icon } from "../common/icons.js";
import { keyButton } from "./keys.js";

export function reviewStrip(session) {
  const { queue, list } = session;
  const items = h(".items");
  let buttons = new Map(); // kept from one showing to the next, so that pictures don't flicker

  function buttonOf(row) {
    const state = isRejected(row) ? "rejected" : isReviewed(row) ? "confirmed" : "waiting";
    return h(
      `button.${state}`,
      {
        "data-tone": toneOf(row),
        "aria-label": `${nameOf(row)} at ${place(row.y_mm)}, ${state}`,
        onclick: () => session.open(list.rows.get(row.id)),
      },
      thumbnailOf(list.roll, row),
      state !== "waiting" && icon(state === "rejected" ? "cross" : "check"),
    );
  }

  function show() {
    const room = Math.max(Math.floor(items.clientWidth / (items.clientHeight * 1.1)), 1) || 1;
    const first = clamp(
      queue.index - Math.floor((room - 1) / 2),
      0,
      Math.max(queue.rows.length - room, 0),
    );
    const before = buttons;
    buttons = new Map();
    for (const row of queue.rows.slice(first, first + room)) {
      const key = JSON.stringify([row.id, row.label, row.review, row.points, row.open]);
      const button = before.get(key) ?? buttonOf(row);
      button.ariaCurrent = row.id === queue.id ? "true" : null;
      buttons.set(key, button);
    }
    if (String([...before.keys()]) !== String([...buttons.keys()]))
      fill(items, [...buttons.values()]);
    back.disabled = on.disabled = !queue.rows.length || Boolean(session.tool);
  }

  const step = (key, name, label, steps) =>
    keyButton(".square", {
      key,
      icon: name,
      label,
      onclick: () => session.open(queue.beside(steps)),
    });
  const [back, on] = [
    step("ArrowLeft", "left", "Previous", -1),
    step("ArrowRight", "right", "Next defect", 1),
  ];
  onResize(items, show);
  return { element: h(".strip", back, items, on), show };
}
