// The dialogs of review: choosing a class, clearing a gap, and the roll's history.

import { get } from "../common/api.js";
import { ask, form, openDialog } from "../common/dialog.js";
import { h } from "../common/dom.js";
import { metres, moment, place, sentence } from "../common/format.js";
import { icon } from "../common/icons.js";
import { textField } from "../common/parts.js";
import { station } from "../common/station.js";
import { keyButton } from "./keys.js";

/** The history also has a roll's start, its end and the like, which name no defects. */
export const canUndo = (review) => review.defects.length > 0 && !review.undone;

/** Resolves to the class that was chosen or typed, or to null. */
export function askClass() {
  let chosen = null;
  function choose(name) {
    if (!name.trim()) throw new Error("Choose a class, or type a name.");
    chosen = name.trim();
    dialog.close();
  }
  const choice = (name, i) =>
    keyButton("", {
      key: i < 9 ? String(i + 1) : null,
      text: sentence(name),
      onclick: () => choose(name),
    });
  const field = textField("Or a new name", "label", "");
  const typeOne = keyButton(".quiet", {
    key: "N",
    text: "Type a name",
    onclick: () => field.control.focus(),
  });
  const body = form(
    [h(".choices", station.status.classes.map(choice)), field],
    [typeOne, h("button.primary", "Use this name")],
    ({ label }) => choose(label),
  );
  const dialog = openDialog("What is it?", body);
  dialog.classList.add("beside");
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(chosen)));
}

/** Cloth that nobody saw must not be cleared by a slip of the finger, so this asks first. */
export function askInspected(gap) {
  return ask({
    title: "Did you inspect this cloth yourself?",
    action: "Yes, I inspected it",
    content: h(
      "p.faint",
      h("b", `${metres(gap.length_mm / 1000)} from ${place(gap.y_mm)}`),
      " will count as inspected, in your name. Add any defects that you saw in it.",
    ),
    submit() {},
  });
}

/** Who changed what, newest first. With `undo`, each change that stands has a button. */
export function historyList(reviews, undo) {
  if (!reviews.length) return h("p.faint", "Nothing has been reviewed yet.");
  const signed = ({ by, at }) => [by, moment(at)].filter(Boolean).join(" · ");
  const entry = (review) =>
    h(
      "li.row",
      h(
        ".grow",
        h(review.undone ? "s.faint" : "p", review.text),
        h("p.small.faint", signed(review), review.undone && ` · undone: ${signed(review.undone)}`),
      ),
      undo && canUndo(review) && h("button", { onclick: () => undo(review) }, icon("undo"), "Undo"),
    );
  return h("ol.history", reviews.map(entry));
}

export async function showHistory(roll, undo) {
  const reviews = await get(`rolls/${roll.id}/reviews`);
  const list = historyList(reviews, (review) => {
    dialog.close();
    undo(review);
  });
  const dialog = openDialog("Who changed what", list);
}
