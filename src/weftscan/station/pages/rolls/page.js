// Rolls: every roll, newest first, with a search and filters.

import { newestOnly, request, url } from "../common/api.js";
import { showFailure } from "../common/dialog.js";
import { h, slot, throttled } from "../common/dom.js";
import { metres, moment, number } from "../common/format.js";
import { rateOf, rateUnit, verdictPill } from "../common/grade.js";
import { icon } from "../common/icons.js";
import { emptyState, pill, select } from "../common/parts.js";
import { listen } from "../common/station.js";
import { dateFields, filterForm, rollsHeading, styleFilter } from "./filters.js";

const PAGE = 50;
const REFRESH_MS = 3000;
const VERDICTS = [
  ["", "Any grade"],
  ["accepted", "Accepted"],
  ["rejected", "Rejected"],
  ["incomplete", "Incomplete"],
];

export async function rollsPage({ query, signal }) {
  let offset = 0;
  const results = h("section.card.results");
  const search = h("input", {
    name: "q",
    type: "search",
    value: query.get("q"),
    maxlength: 100,
    "aria-label": "Search",
    placeholder: "Name, lot, order, customer…",
  });
  const styles = styleFilter(query);
  const filters = filterForm(
    "rolls",
    [
      h("label.search", icon("search"), search),
      styles.element,
      select({ name: "verdict", "aria-label": "Grade" }, VERDICTS, query.get("verdict")),
      dateFields(query),
    ],
    () => turnTo(0),
  );

  const show = slot(results, (rolls, total) => {
    styles.offer(rolls.map((roll) => roll.style));
    if (rolls.length) return [table(rolls), pager(offset, rolls.length, total, turnTo)];
    if (!Object.values(filters.values()).some(Boolean)) {
      return emptyState(
        "rolls",
        "No rolls yet",
        "Each roll is listed here from the moment it starts.",
      );
    }
    return emptyState("search", "No roll matches", "Try fewer words, or clear a filter.");
  });
  const load = newestOnly(
    async () => {
      const response = await request(url("rolls", { ...filters.values(), limit: PAGE, offset }));
      return [await response.json(), Number(response.headers.get("X-Total-Count"))];
    },
    (found) => show(...found, filters.values()),
    showFailure,
  );
  function turnTo(first) {
    offset = first;
    results.closest("main")?.scrollTo(0, 0);
    return load();
  }

  await load();
  for (const name of ["roll", "connected"]) listen(name, throttled(load, REFRESH_MS), signal);
  return h(".page", rollsHeading("rolls"), filters.element, results);
}

function table(rolls) {
  const rules = rolls.find((roll) => roll.grade)?.grade.rules;
  const heads = [
    h("th", "Roll"),
    h("th", "Style"),
    h("th", "Started"),
    h("th.number", "Length"),
    h("th.number", rules ? `Points ${rateUnit(rules)}` : "Points"),
    h("th.number", "To review"),
    h("th", "Grade"),
  ];
  return h(
    "table.rolls",
    h("thead", h("tr", heads)),
    h(
      "tbody",
      rolls.map((roll) => row(roll, rules)),
    ),
  );
}

function row(roll, rules) {
  const href = `#/roll/${roll.id}`;
  const order = [roll.customer, roll.lot && `Lot ${roll.lot}`, roll.order && `Order ${roll.order}`];
  return h(
    "tr",
    { onclick: () => location.assign(href) },
    h(
      "td",
      h("a.cut", { href }, roll.name),
      h("p.small.faint.cut", order.filter(Boolean).join(" · ")),
    ),
    h("td.cut", roll.style),
    h("td.cut", roll.running ? pill("accent", "Running") : moment(roll.started)),
    h("td.number", metres(roll.length_m)),
    h("td.number", number(roll.grade && rateOf(roll.grade, rules), 1)),
    h("td.number", roll.to_review ? number(roll.to_review) : h("span.faint", "–")),
    h("td", verdictPill(roll)),
  );
}

function pager(offset, shown, total, turnTo) {
  const turn = (name, label, first, disabled) =>
    h("button.square", { "aria-label": label, disabled, onclick: () => turnTo(first) }, icon(name));
  return h(
    "footer.row",
    h("span.faint.grow", `${number(offset + 1)} to ${number(offset + shown)} of ${number(total)}`),
    total > PAGE && [
      turn("left", "Newer rolls", offset - PAGE, offset === 0),
      turn("right", "Older rolls", offset + PAGE, offset + shown >= total),
    ],
  );
}
