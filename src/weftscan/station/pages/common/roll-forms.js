// The dialogs that start, rename and end a roll.

import { send } from "./api.js";
import { ask, toast } from "./dialog.js";
import { h } from "./dom.js";
import { metres } from "./format.js";
import { operator, setOperator } from "./operator.js";
import { field, select, textField } from "./parts.js";
import { station } from "./station.js";

const orderFields = (roll) => [
  textField("Lot", "lot", roll?.lot),
  textField("Order", "order", roll?.order),
  textField("Customer", "customer", roll?.customer),
];

/** The name after one that ends in a counter: "R-0099" gives "R-0100". */
export function nextName(name = "") {
  const [, stem, counter] = name.match(/^(.*?)(\d+)$/) ?? [];
  if (!counter || /\d[:.]$/.test(stem)) return ""; // a time is no counter
  return stem + String(BigInt(counter) + 1n).padStart(counter.length, "0");
}

/** Starts a roll. The next roll is mostly like the `last`, so the form starts from that. */
export function startRoll(last) {
  const { roll: running, styles } = station.status;
  const choices = [["", "Recognise it"], ...styles.map((name) => [name, name])];
  return ask({
    title: "Start a roll",
    action: "Start roll",
    content: [
      running &&
        h("p.faint", "This ends ", h("b", running.name), ` at ${metres(running.length_m)}.`),
      h(
        ".pair",
        textField("Name", "name", nextName(last?.name), {
          onfocus: ({ target }) => target.select(),
        }),
        field("Style", select({ name: "style" }, choices, last?.chosen_style ?? "")),
        orderFields(last),
        textField("Operator", "by", operator()),
      ),
    ],
    async submit({ style, by, ...details }) {
      if (by.trim()) setOperator(by.trim());
      await send("POST", "rolls", { ...details, style: style || null, by });
    },
  });
}

export function editRoll(roll) {
  return ask({
    title: "Roll details",
    action: "Save",
    content: h(
      ".pair",
      textField("Name", "name", roll.name, { required: true }),
      orderFields(roll),
    ),
    submit: (details) => send("PATCH", `rolls/${roll.id}`, details),
  });
}

export function endRoll(roll) {
  return ask({
    title: "End this roll?",
    action: "End roll",
    content: h(
      "p.faint",
      h("b", roll.name),
      " gets its grade. Any cloth that follows starts a new roll.",
    ),
    async submit() {
      await send("POST", `rolls/${roll.id}/end`);
      toast(`${roll.name} has ended.`);
    },
  });
}
