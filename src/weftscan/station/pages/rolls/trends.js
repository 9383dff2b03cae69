// Trends: points and classes over time, by style.

import { get, lastRoll, newestOnly } from "../common/api.js";
import { showFailure } from "../common/dialog.js";
import { fill, h } from "../common/dom.js";
import { metres, number, sentence } from "../common/format.js";
import { rateOf, rateUnit } from "../common/grade.js";
import { card, emptyState, legend, select } from "../common/parts.js";
import { barChart, lineChart } from "./charts.js";
import { dateFields, filterForm, rollsHeading, styleFilter } from "./filters.js";

const PERIODS = [
  ["day", "By day"],
  ["week", "By week"],
  ["month", "By month"],
];
const COLOURS = 7; // as many as can be told apart

const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const lengthOf = (rows) => sum(rows, (row) => row.length_m);

export async function trendsPage({ query }) {
  const rules = (await lastRoll())?.grade?.rules;
  const results = h(".stack");
  const styles = styleFilter(query);
  function show(rows) {
    styles.offer(rows.map((row) => row.style));
    fill(results, rows.length && rules ? trendsOf(rows, rules, filters.values().by) : nothing());
  }
  const load = newestOnly(() => get("trends", filters.values()), show, showFailure);
  const periods = select({ name: "by", "aria-label": "Period" }, PERIODS, query.get("by"));
  const filters = filterForm("trends", [styles.element, periods, dateFields(query)], load);
  await load();
  return h(".page", rollsHeading("trends"), filters.element, results);
}

const nothing = () =>
  h(
    ".card",
    emptyState("live", "No trends yet", "They show once there are graded rolls to compare."),
  );

function trendsOf(rows, rules, by) {
  const byPeriod = Map.groupBy(rows, (row) => row.period);
  const periods = [...byPeriod.keys()];
  const byStyle = [...Map.groupBy(rows, (row) => row.style || "No style")].sort(
    (a, b) => lengthOf(b[1]) - lengthOf(a[1]),
  );
  const rates = byStyle
    .slice(0, COLOURS)
    .map(([name, own], i) => ({
      name,
      tone: `c${i}`,
      values: new Map(own.map((row) => [row.period, rateOf(row, rules)])),
    }));

  const names = commonestClasses(rows);
  const groups = names.slice(0, COLOURS).map((name) => [sentence(name), [name]]);
  if (names.length > COLOURS) groups[COLOURS - 1] = ["Other classes", names.slice(COLOURS - 1)];
  const per100m = (own, members) =>
    (100 * sum(own, (row) => sum(members, (name) => countOf(row, name)))) / (lengthOf(own) || 1);
  const classes = groups.map(([name, members], i) => ({
    name,
    tone: `c${i}`,
    values: new Map([...byPeriod].map(([period, own]) => [period, per100m(own, members)])),
  }));

  const key = (series) => legend(series.map(({ tone, name }) => [tone, name]));
  const more =
    byStyle.length > COLOURS &&
    h(
      "p.small.faint",
      `These are the ${COLOURS} styles with the most cloth. Choose a style to see another.`,
    );
  return [
    h(
      ".charts",
      card(
        `Points ${rateUnit(rules)}`,
        key(rates),
        lineChart(periods, by, rates, rules.limit),
        more,
      ),
      card("Defects per 100 m", key(classes), barChart(periods, by, classes)),
    ),
    h("section.card.results", styleTable(byStyle, rules)),
  ];
}

const countOf = (row, name) => (Object.hasOwn(row.classes, name) ? row.classes[name] : 0);

function commonestClasses(rows) {
  const names = new Set(rows.flatMap((row) => Object.keys(row.classes)));
  const totals = new Map([...names].map((name) => [name, sum(rows, (row) => countOf(row, name))]));
  return [...names].sort((a, b) => totals.get(b) - totals.get(a));
}

function styleTable(byStyle, rules) {
  const numbers = (tag, texts) => texts.map((text) => h(`${tag}.number`, text));
  function row([name, own]) {
    const rolls = sum(own, (row) => row.rolls);
    const rate =
      sum(own, (row) => rateOf(row, rules) * row.inspected_m2) /
      (sum(own, (row) => row.inspected_m2) || 1);
    const accepted = `${number((100 * sum(own, (row) => row.accepted)) / rolls)}%`;
    const commonest = commonestClasses(own).slice(0, 3).join(", ");
    return h(
      "tr",
      h("td.cut", h("b", name)),
      numbers("td", [number(rolls), metres(lengthOf(own)), number(rate, 1), accepted]),
      h("td.cut", sentence(commonest)),
    );
  }
  const heads = numbers("th", ["Rolls", "Length", `Points ${rateUnit(rules)}`, "Accepted"]);
  return h(
    "table.by-style",
    h("thead", h("tr", h("th", "Style"), heads, h("th", "Commonest defects"))),
    h("tbody", byStyle.map(row)),
  );
}
