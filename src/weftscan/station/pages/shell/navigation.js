// The bar of pages, with the count that waits for review and the operator's name.

import { send } from "../common/api.js";
import { showFailure } from "../common/dialog.js";
import { fill, h, setText } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { askOperator, operator } from "../common/operator.js";
import { listen, station } from "../common/station.js";

const TABS = { live: "Live", review: "Review", rolls: "Rolls", styles: "Styles" };

const tabs = new Map(
  Object.entries(TABS).map(([name, text]) => [
    name,
    h("a", { href: `#/${name}` }, icon(name), text),
  ]),
);

export function showNavigation(element) {
  const waiting = h("span.count", { hidden: true, "aria-hidden": "true" });
  const name = h("span.cut");
  tabs.get("review").append(waiting);
  fill(
    element,
    h("img", { src: "pages/logo.svg", alt: "weftscan" }),
    [...tabs.values()],
    h("button", { "aria-label": "Change operator", onclick: changeOperator }, icon("user"), name),
  );
  const showName = () => setText(name, operator() || "Operator");
  showName();
  listen("operator", showName);
  listen("status", ({ roll }) => {
    waiting.hidden = !roll?.to_review;
    setText(waiting, roll?.to_review > 99 ? "99+" : String(roll?.to_review));
  });
}

export function markPage(current) {
  for (const [name, tab] of tabs) tab.ariaCurrent = name === current ? "page" : null;
}

function changeOperator() {
  const onclick = () => send("POST", "logout").then(() => location.reload(), showFailure);
  askOperator(
    station.status?.locked && h("button", { type: "button", onclick }, icon("lock"), "Sign out"),
  );
}
