// Who is at this screen. The name is kept in the browser, and goes with every change.

import { form, openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { textField } from "./parts.js";
import { announce } from "./station.js";

const KEY = "weftscan.operators";
const REMEMBERED = 6;

const recentNames = () => JSON.parse(localStorage.getItem(KEY) ?? "[]");

export const operator = () => recentNames()[0] ?? "";

export function setOperator(name) {
  const others = recentNames().filter((other) => other !== name);
  localStorage.setItem(KEY, JSON.stringify([name, ...others].slice(0, REMEMBERED)));
  announce("operator");
}

/** Asks who is at the screen. `extra` is another button for the dialog's foot. */
export function askOperator(extra) {
  function choose(name) {
    if (!name.trim()) throw new Error("Type your name.");
    setOperator(name.trim());
    dialog.close();
  }
  const choices = recentNames().map((name) =>
    h("button", { type: "button", onclick: () => choose(name) }, icon("user"), h("span.cut", name)),
  );
  const content = [
    h("p.faint", "Your name is kept with each change that you make."),
    choices.length > 0 && h(".choices", choices),
    textField("Your name", "name", "", { autofocus: true }),
  ];
  const dialog = openDialog(
    "Who is working?",
    form(content, [extra, h("button.primary", "Continue")], ({ name }) => choose(name)),
  );
  return new Promise((resolve) => dialog.addEventListener("close", resolve));
}

/** Whether the operator has a name, after asking for one if need be. */
export async function hasOperator() {
  if (!operator()) await askOperator();
  return Boolean(operator());
}
