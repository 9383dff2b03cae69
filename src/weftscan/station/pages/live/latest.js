// The newest defects, each a link to its review.

import {
  effectOf,
  isInspected,
  isRejected,
  nameOf,
  thumbnailOf,
  toneOf,
} from "../common/defects.js";
import { fill, h, slot } from "../common/dom.js";
import { place, size } from "../common/format.js";
import { card, emptyState, pill } from "../common/parts.js";

const SHOWN = 8;

export function latestDefects() {
  const items = h("ol");
  const none = emptyState("check", "None so far", "");
  const element = card("Latest defects", null, items, none);
  element.classList.add("latest");
  let entries = new Map(); // kept from one showing to the next, so that pictures don't flicker

  function show(list) {
    const standing = [...(list?.rows.values() ?? [])].filter(
      (row) => !isRejected(row) && !isInspected(row),
    );
    // What is still running stays on top, however long ago it began.
    const rows = standing.sort((a, b) => b.open - a.open || b.y_mm - a.y_mm).slice(0, SHOWN);
    const before = entries;
    entries = new Map();
    for (const row of rows) {
      const href = `#/review/${list.roll.id}/${row.id}`;
      const entry = before.get(href) ?? entryOf(list.roll, href);
      entry.show(row);
      entries.set(href, entry);
    }
    if (String([...before.keys()]) !== String([...entries.keys()])) {
      fill(
        items,
        [...entries.values()].map((entry) => entry.element),
      );
    }
    none.hidden = rows.length > 0;
  }
  return { element, show };
}

function entryOf(roll, href) {
  const [picture, words] = [h("span"), h("span.grow")];
  let latest;
  const showPicture = slot(picture, () => thumbnailOf(roll, latest));
  const showWords = slot(words, (row) => [
    h("span.row", h("b.cut.grow", nameOf(row)), pill(toneOf(row), effectOf(row))),
    h(
      "span.row.small.faint",
      h("span.cut.grow", `${place(row.y_mm)} · ${row.reason || size(row)}`),
      row.open && h("b.ongoing", "Ongoing"),
    ),
  ]);
  function show(row) {
    latest = row;
    showPicture(row.open);
    showWords(row);
  }
  return { element: h("li", h("a.row", { href }, picture, words)), show };
}
