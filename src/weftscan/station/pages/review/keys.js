// Keys press buttons. A button names its key, so whatever can be tapped can be typed, and a
// button that is disabled or not on the screen has no key.

import { h } from "../common/dom.js";
import { icon } from "../common/icons.js";

const CAPS = { Escape: "Esc", ArrowLeft: "←", ArrowRight: "→" };

export function keyButton(selector, { key, icon: name, text, hint, label, ...properties }) {
  return h(
    `button${selector}`,
    {
      type: "button",
      "aria-keyshortcuts": key,
      "aria-label": label,
      title: label && `${label} (${CAPS[key] ?? key})`,
      ...properties,
    },
    name && icon(name),
    hint && h("small", { "aria-hidden": "true" }, hint),
    text && [h("span.cut", text), key && h("kbd", { "aria-hidden": "true" }, CAPS[key] ?? key)],
  );
}

/** Lets keys press the buttons of the open dialog, or else of `page`. `first` may take a key. */
export function onKeys(page, first, signal) {
  function onkeydown(event) {
    const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
    const key = isUndo ? "U" : event.key.length === 1 ? event.key.toUpperCase() : event.key;
    const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
    if (!isUndo && (event.ctrlKey || event.metaKey || event.altKey)) return;
    if (event.target.matches("input, select") && (dialog || !["Enter", "Escape"].includes(key)))
      return;
    if (key === "Enter" && event.target.matches("button, a")) return;
    if (!dialog && first(event)) return event.preventDefault();
    const buttons = (dialog ?? page).querySelectorAll("[aria-keyshortcuts]");
    const button = [...buttons].find(
      (button) => button.ariaKeyShortcuts === key && button.offsetParent,
    );
    if (!button) return;
    event.preventDefault();
    // A key that is held down may page through the defects, but must not judge them.
    if (!event.repeat || key.startsWith("Arrow")) button.click();
  }
  addEventListener("keydown", onkeydown, { signal });
  // A button that was clicked gives up the focus, or Enter would press it again.
  page.addEventListener(
    "click",
    ({ detail, target }) => detail && target.closest("button")?.blur(),
  );
}
