// Styles: the fabrics that the model knows, and what it has learnt of each.

import { get } from "../common/api.js";
import { classBars, thumbnail } from "../common/defects.js";
import { fill, h } from "../common/dom.js";
import { count, metres, number } from "../common/format.js";
import { icon } from "../common/icons.js";
import { emptyState, facts, pill } from "../common/parts.js";
import { listen, station } from "../common/station.js";
import { learnStyle } from "./learn.js";
import { sensitivityCard } from "./sensitivity.js";

export async function stylesPage({ query, signal }) {
  const body = h(".styles");
  let styles = [];
  let name = query.get("name") ?? station.status.style;

  async function load() {
    styles = await get("styles");
    show();
  }

  function show() {
    const chosen = styles.find((style) => style.name === name) ?? styles[0];
    if (!chosen) {
      const text = "Run a few metres of good cloth, and the station learns how it should look.";
      return fill(body, h(".card", emptyState("styles", "No styles yet", text)));
    }
    const entries = styles.map((style) => entryOf(style, style === chosen, choose));
    fill(body, h("ul", entries), h(".stack", learntCard(chosen), sensitivityCard(chosen)));
    requestAnimationFrame(() =>
      body.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" }),
    );
  }

  function choose(style) {
    name = style.name;
    history.replaceState(null, "", `#/styles?${new URLSearchParams({ name })}`);
    show();
    body.querySelector("[aria-current]").focus();
  }

  let learning = station.status.learning?.state;
  function onstatus(status) {
    const isNewlyLearnt = status.learning?.state === "done" && learning !== "done";
    learning = status.learning?.state;
    if (!isNewlyLearnt) return;
    name = status.learning.style;
    load().catch(() => {}); // a station that is gone raises its own alarm
  }
  listen("status", onstatus, signal);

  await load();
  if (query.has("learn")) {
    history.replaceState(null, "", "#/styles");
    learnStyle();
  }
  const learn = h("button.primary", { onclick: () => learnStyle() }, icon("plus"), "Learn a style");
  return h(".page", h("header.heading", h(".title", h("h1", "Styles")), learn), body);
}

const entryOf = (style, isChosen, choose) =>
  h(
    "li",
    h(
      "button",
      { "aria-current": isChosen && "true", onclick: () => choose(style) },
      thumbnail(style.picture, "styles"),
      h(
        "span.grow",
        h("span.cut", style.name),
        h(
          "span.small.faint.cut",
          style.rolls
            ? `${count(style.rolls, "roll")} · ${metres(style.length_m)}`
            : "No rolls yet",
        ),
      ),
    ),
  );

function learntCard(style) {
  const isRunning = station.status.roll && station.status.style === style.name;
  return h(
    "section.card.learnt",
    { "aria-label": "What it has learnt" },
    thumbnail(style.picture, "styles"),
    h(
      ".stack",
      h(".row", h("h1.cut", style.name), isRunning && pill("good", "On the machine")),
      facts([
        ["Learnt from", `${count(style.images, "picture")} of good cloth`],
        [
          "Looks",
          `${style.smooth ? "Smooth" : "Woven texture"}, ${style.coloured ? "in colour" : "in grey"}`,
        ],
        ["Inspected", `${metres(style.length_m)} in ${count(style.rolls, "roll")}`],
        ["Reviews", `${number(style.confirmed)} confirmed, ${number(style.rejected)} rejected`],
      ]),
    ),
    h(
      ".stack.found",
      h("h2.faint.small", "Defects found"),
      classBars(Object.entries(style.classes)),
    ),
  );
}
