// A roll's cut plan, for the lengths of piece that the cutting room asks for.

import { get, url } from "../common/api.js";
import { form } from "../common/dialog.js";
import { fill, h } from "../common/dom.js";
import { count, metres, number } from "../common/format.js";
import { card, field, link } from "../common/parts.js";

const YARD_M = 0.9144;

export function cutPlan(roll) {
  const { units, shortest_piece, longest_piece } = roll.grade.rules;
  const [unit, inMetres] = units === "imperial" ? ["yd", YARD_M] : ["m", 1];
  const result = h(".stack");
  const length = (text, name, value) =>
    field(
      `${text}, ${unit}`,
      h("input", { name, value, type: "number", min: 1, step: "any", required: true }),
    );

  async function plan({ shortest, longest }) {
    fill(result);
    const query = { shortest_m: shortest * inMetres, longest_m: longest * inMetres };
    const cuts = await get(`rolls/${roll.id}/cuts`, query);
    const download = link(url(`rolls/${roll.id}/cut-plan.csv`, query), "download", "Cut plan", {
      download: true,
    });
    fill(result, planOf(cuts), cuts.pieces.length > 0 && download);
  }
  const fields = h(
    ".pair",
    length("Shortest piece", "shortest", shortest_piece),
    length("Longest piece", "longest", longest_piece),
  );
  return card("Cut plan", null, form(fields, h("button.grow", "Plan the cuts"), plan), result);
}

function planOf({ pieces, first_quality_m, rest_m }) {
  if (!pieces.length) return h("p.faint", "No piece of those lengths is first quality.");
  const share = (m) => `${(m / (first_quality_m + rest_m)) * 100}%`;
  const cells = (tag, texts) =>
    h(
      "tr",
      texts.map((text) => h(`${tag}.number`, text)),
    );
  const row = (piece) =>
    cells("td", [
      ...[piece.start_m, piece.end_m, piece.length_m].map((m) => number(m, 1)),
      number(piece.points),
    ]);
  return [
    h(
      "p",
      h("b", `${metres(first_quality_m)} of first quality`),
      ` in ${count(pieces.length, "piece")}, and ${metres(rest_m)} left over.`,
    ),
    h(
      ".pieces",
      pieces.map((piece) =>
        h("i", { style: { left: share(piece.start_m), width: share(piece.length_m) } }),
      ),
    ),
    h(
      ".changes",
      h(
        "table",
        h("thead", cells("th", ["From, m", "To, m", "Length, m", "Points"])),
        h("tbody", pieces.map(row)),
      ),
    ),
  ];
}
