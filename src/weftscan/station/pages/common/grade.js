// A roll's verdict and figures, as every page shows them.

import { h } from "./dom.js";
import { count, metres, number } from "./format.js";
import { bar, pill } from "./parts.js";

const VERDICTS = {
  accepted: { tone: "good", ended: "Accepted", running: "Passing" },
  rejected: { tone: "bad", ended: "Rejected", running: "Failing" },
  incomplete: { tone: "warn", ended: "Incomplete", running: "Incomplete" },
};
const LIMIT_AT = 2 / 3; // how far along its gauge the limit is marked

export function verdictOf(roll) {
  if (!roll?.grade) return { tone: "plain", text: "No cloth yet" };
  const verdict = VERDICTS[roll.grade.verdict];
  return { tone: verdict.tone, text: roll.running ? verdict.running : verdict.ended };
}

export function verdictPill(roll) {
  const { tone, text } = verdictOf(roll);
  return pill(tone, text);
}

/** The rate of points in the unit of the grading rules. `figures` is a grade, or a trend's row. */
export function rateOf(figures, rules = figures.rules) {
  return rules.limit_per === "100 m2" ? figures.points_per_100_m2 : figures.points_per_100_yd2;
}

export const rateUnit = (rules) => `per ${rules.limit_per.replace(/2$/, "²")}`;

/** Why a roll is not accepted, apart from its points. */
export function whatIsOpen(grade) {
  if (grade.uninspected_m > 0) return `${metres(grade.uninspected_m)} not inspected`;
  return grade.doubtful_decide ? `${count(grade.doubtful, "doubtful defect")} to decide` : "";
}

/** A tile with one large figure. */
export const figure = (name, value, unit, note) =>
  h(
    ".card.figure",
    { role: "group", "aria-label": name },
    h("h2", name),
    h("p.value", value, unit && h("small", unit)),
    h("p.note.cut", note || "\u00a0"),
  );

export function gradeFigure(roll) {
  const { tone, text } = verdictOf(roll);
  const grade = roll?.grade;
  const rate = grade && rateOf(grade);
  const gauge = grade && [
    h("p", h("b", number(rate, 1)), h("small", rateUnit(grade.rules))),
    h(".gauge", bar((rate / grade.rules.limit) * LIMIT_AT || 0, tone)),
    h("p.note.limit", `limit ${grade.rules.limit}`),
  ];
  return h(
    ".card.figure.grade",
    { role: "group", "aria-label": "Grade", "data-tone": tone },
    h(
      "div",
      h("h2", roll?.running ? "Grade so far" : "Grade"),
      h("p.value", text),
      h("p.note.cut", (grade && whatIsOpen(grade)) || "\u00a0"),
    ),
    h(".rate", gauge),
  );
}

export function pointsFigure(grade) {
  const doubts = grade?.doubtful ? `, ${number(grade.doubtful)} doubtful` : "";
  return figure(
    "Points",
    number(grade?.points),
    "",
    grade && count(grade.defects, "defect") + doubts,
  );
}

/** The style, lot and order under a roll's name. */
export function detailsOf(roll) {
  const style = roll.styles.length > 1 ? roll.styles.join(", ") : roll.style;
  const pairs = [
    ["Style", style],
    ["Lot", roll.lot],
    ["Order", roll.order],
    ["For", roll.customer],
  ];
  const detail = ([name, value]) => h("span.cut", `${name} `, h("b", value));
  return h("p.details", pairs.filter(([, value]) => value).map(detail));
}
