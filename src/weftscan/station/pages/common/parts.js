// Small parts that several pages use.

import { h } from "./dom.js";
import { icon } from "./icons.js";

const LONGEST_NAME = 100;

export const pill = (tone, text) => h("span.pill", { "data-tone": tone }, text);

export const link = (href, iconName, text, properties = {}) =>
  h("a.button", { href, ...properties }, icon(iconName), text);

export const backLink = (href, label) =>
  h("a.button.quiet.square", { href, "aria-label": label }, icon("left"));

export const card = (title, tools, ...content) =>
  h(
    "section.card",
    { "aria-label": title },
    h("header.row.wrap", h("h2.grow", title), tools),
    content,
  );

export const emptyState = (iconName, title, text, ...buttons) =>
  h(".empty", icon(iconName), h("h2", title), h("p.faint", text), h(".row.wrap", buttons));

export const field = (label, control) => h("label.field", h("span", label), control);

export const textField = (label, name, value, properties = {}) =>
  field(label, h("input", { name, value, maxlength: LONGEST_NAME, ...properties }));

/** A drop-down list of `[value, text]` pairs. */
export function select(properties, options, chosen) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h("select", properties, options.map(option));
}

/** A row of buttons for `[value, text]` pairs, of which one is pressed. */
export function segments(options, chosen, choose) {
  const buttons = options.map(([value, text]) => {
    function onclick({ currentTarget }) {
      for (const button of buttons) button.ariaPressed = String(button === currentTarget);
      choose(value);
    }
    return h("button", { type: "button", "aria-pressed": String(value === chosen), onclick }, text);
  });
  return h(".segments", buttons);
}

/** A bar that is filled to a share from 0 to 1. */
export const bar = (share, tone) =>
  h(".bar", { "data-tone": tone }, h("i", { style: { width: `${Math.min(share, 1) * 100}%` } }));

/** A list of `[name, value]` pairs. Those without a value are left out. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.map(([name, value]) => (value ? h("div", h("dt", name), h("dd", value)) : null)),
  );

/** A key to a chart's or a map's colours, from `[tone, text]` pairs. */
export const legend = (entries) =>
  h(
    "ul.legend",
    entries.map(([tone, text]) => h("li", { "data-tone": tone }, h("span.cut", text))),
  );
