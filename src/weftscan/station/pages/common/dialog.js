// Dialogs and passing messages.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

/** Opens a dialog over the page. It is removed when it closes. */
export function openDialog(title, ...content) {
  const close = h(
    "button.quiet.square",
    { "aria-label": "Close", onclick: () => dialog.close() },
    icon("cross"),
  );
  const dialog = h(
    "dialog",
    { "aria-label": title, tabindex: -1, onclose: () => dialog.remove() },
    h("header.row", h("h1.grow", title), close),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  (dialog.querySelector("[autofocus]") ?? dialog).focus();
  return dialog;
}

/**
 * A form that hands its fields' values to `submit`. If that fails, the form says why and keeps
 * what was typed.
 */
export function form(content, buttons, submit) {
  const problem = h("p.problem", { role: "alert", hidden: true });
  let isBusy = false;

  async function onsubmit(event) {
    event.preventDefault();
    if (isBusy) return;
    [isBusy, problem.hidden] = [true, true];
    element.setAttribute("aria-busy", "true");
    try {
      await submit(Object.fromEntries(new FormData(element)));
    } catch (error) {
      fill(problem, error.message).hidden = false;
    }
    isBusy = false;
    element.removeAttribute("aria-busy");
  }

  const element = h(
    "form.stack",
    { onsubmit, autocomplete: "off" },
    content,
    problem,
    h("footer.row", buttons),
  );
  return element;
}

/** Asks with a form in a dialog. Resolves to whether `submit` was done. */
export function ask({ title, content, action, submit }) {
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const agree = h("button.primary", action);
  const body = form(content, [cancel, agree], async (values) => {
    await submit(values);
    dialog.close("done");
  });
  const dialog = openDialog(title, body);
  (body.querySelector("input") ?? agree).focus();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "done")),
  );
}

let toastTimer;

/** Shows a message for a few seconds, and a failure for longer. */
export function toast(message, tone = "good") {
  const element = document.querySelector("#toast");
  fill(element, icon(tone === "good" ? "check" : "alarm"), h("span", message));
  element.dataset.tone = tone;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), tone === "good" ? 3000 : 9000);
}

export const showFailure = (error) => toast(error.message, "bad");
