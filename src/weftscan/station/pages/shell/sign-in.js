// The form that takes the station's password, in place of everything else.

import { send } from "../common/api.js";
import { form } from "../common/dialog.js";
import { fill, h } from "../common/dom.js";
import { field } from "../common/parts.js";

export function showSignIn() {
  if (document.body.classList.contains("locked")) return;
  document.body.className = "locked";
  document.body.dataset.alarm = "";
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();

  const password = h("input", {
    name: "password",
    type: "password",
    autocomplete: "current-password",
    required: true,
  });
  async function signIn(values) {
    await send("POST", "login", values);
    location.reload();
  }
  const panel = h(
    ".card.sign-in",
    h("img", { src: "pages/logo.svg", alt: "" }),
    h("h1", "weftscan"),
    h("p.faint", "Sign in to see this inspection station."),
    form(field("Password", password), h("button.primary", "Sign in"), signIn),
  );
  fill(document.querySelector("main"), panel);
  password.focus();
}
