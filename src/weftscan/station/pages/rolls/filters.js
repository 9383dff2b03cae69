// The heading and the filters that the list of rolls and the trends share.

import { h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { segments, select } from "../common/parts.js";
import { station } from "../common/station.js";
import { downloadCorrections, openResults } from "./transfer.js";

const VIEWS = [
  ["rolls", "All rolls"],
  ["trends", "Trends"],
];

export const rollsHeading = (view) =>
  h(
    "header.heading.rolls-heading",
    h(
      ".title.row",
      h("h1", "Rolls"),
      segments(VIEWS, view, (chosen) => location.assign(`#/${chosen}`)),
    ),
    h("button", { onclick: openResults }, icon("upload"), "Open results"),
    h("button", { onclick: downloadCorrections }, icon("download"), "Corrections"),
  );

/** A form of filters. Its values are kept in the address, so that going back finds them. */
export function filterForm(page, controls, changed) {
  const values = () => Object.fromEntries(new FormData(element));
  function oninput() {
    const given = Object.entries(values()).filter(([, value]) => value);
    history.replaceState(null, "", `#/${page}?${new URLSearchParams(given)}`);
    changed();
  }
  const element = h(
    "form.filters",
    { oninput, onsubmit: (event) => event.preventDefault() },
    controls,
  );
  return { element, values };
}

/** The model's styles. `offer` adds those of rolls that were judged by another model. */
export function styleFilter(query) {
  const element = select({ name: "style", "aria-label": "Style" }, [["", "All styles"]]);
  function offer(names) {
    const known = new Set([...element.options].map((option) => option.value));
    for (const name of new Set(names))
      if (name && !known.has(name)) element.add(new Option(name, name));
  }
  offer([...station.status.styles, query.get("style")]);
  element.value = query.get("style") ?? "";
  return { element, offer };
}

export function dateFields(query) {
  const date = (text, name) =>
    h(
      "label.date",
      h("span.faint.small", text),
      h("input", { type: "date", name, value: query.get(name), max: "9999-12-31" }),
    );
  return [date("From", "since"), date("To", "until")];
}
