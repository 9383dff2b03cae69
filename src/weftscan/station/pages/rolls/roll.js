// One roll: its grade, map, classes, files, cut plan and history.

import { get, url } from "../common/api.js";
import { classBars, isGap, isRejected, RollDefects } from "../common/defects.js";
import { h, slot, throttled } from "../common/dom.js";
import { metres, moment, number, sentence } from "../common/format.js";
import { detailsOf, figure, gradeFigure, pointsFigure } from "../common/grade.js";
import { icon } from "../common/icons.js";
import { mapLegend, RollMap } from "../common/map.js";
import { backLink, card, facts, link, pill } from "../common/parts.js";
import { editRoll } from "../common/roll-forms.js";
import { listen } from "../common/station.js";
import { historyList } from "../review/dialogs.js";
import { cutPlan } from "./cuts.js";

const REDRAW_MS = 1000;

export async function rollPage({ path: [id], signal }) {
  const list = new RollDefects({ id: Number(id) }, signal);
  const path = `rolls/${list.roll.id}`;
  const [heading, figures, cautions] = [h("header.heading"), h(".figures"), h(".cautions")];
  const [classes, about, changes] = [h("div"), h("div"), h(".changes")];
  const showHistory = slot(changes, historyList);
  const loadHistory = async () => showHistory(await get(`${path}/reviews`));
  await Promise.all([list.load(), loadHistory()]);

  const map = new RollMap((row) => row && location.assign(`#/review/${list.roll.id}/${row.id}`));
  const showHeading = slot(heading, () => headingOf(list));
  const showFigures = slot(figures, figuresOf);
  const showCautions = slot(cautions, (texts) =>
    texts.map((text) => h("p.row", icon("alarm"), text)),
  );
  const showClasses = slot(classes, classBars);
  const showAbout = slot(about, facts);
  function draw() {
    const { roll, rows } = list;
    showHeading(
      roll.name,
      roll.lot,
      roll.order,
      roll.customer,
      roll.styles,
      roll.running,
      Boolean(roll.grade),
    );
    showFigures(roll);
    showCautions(cautionsOf(roll));
    showClasses([...classCounts(rows)]);
    showAbout([
      ["Started", moment(roll.started)],
      ["Ended", roll.ended && moment(roll.ended)],
      ["Operator", roll.operator],
      ["Model", roll.model],
    ]);
    map.show(list);
  }
  list.onchange = throttled(draw, REDRAW_MS);
  listen(
    "roll",
    throttled(() => loadHistory().catch(() => {}), REDRAW_MS),
    signal,
  );
  draw();

  const download = (name, text) =>
    link(url(`${path}/${name}`), "download", text, { download: true });
  const files = h(
    ".files",
    download("defects.csv", "Defects"),
    download("grade.json", "Grade"),
    download("files.zip", "All files"),
  );
  return h(
    ".page.roll",
    heading,
    figures,
    cautions,
    card("Map", mapLegend(), map.element),
    h(
      ".columns",
      card("Defects by class", null, classes),
      list.roll.grade && cutPlan(list.roll),
      card("Details", null, about, list.roll.grade && files),
    ),
    card("History", null, changes),
  );
}

function headingOf(list) {
  const { roll } = list;
  const review = link(`#/review/${roll.id}`, "review", "Review");
  review.classList.add("primary");
  return [
    h(
      ".title.row",
      backLink("#/rolls", "All rolls"),
      h(
        ".grow",
        h(
          ".row",
          h("h1.cut", roll.name),
          roll.running && pill("accent", "Running"),
          roll.imported && pill("plain", "Opened from files"),
        ),
        detailsOf(roll),
      ),
    ),
    h(
      "button.square",
      { "aria-label": "Edit details", onclick: () => editRoll(list.roll) },
      icon("edit"),
    ),
    roll.grade && link(`#/report/${roll.id}`, "report", "Report"),
    review,
  ];
}

const figuresOf = (roll) => [
  gradeFigure(roll),
  pointsFigure(roll.grade),
  figure("To review", number(roll.to_review)),
  figure("Length", number(roll.length_m, 1), "m"),
  figure("Width", number(roll.width_mm || null), "mm"),
];

function cautionsOf({ grade, cautions }) {
  const gaps = Object.entries(grade?.uninspected_reasons ?? {});
  return [
    ...gaps.map(([reason, length]) => `${sentence(metres(length))} not inspected: ${reason}.`),
    ...cautions,
  ];
}

function classCounts(rows) {
  const counts = new Map();
  for (const row of rows.values()) {
    if (!isGap(row) && !isRejected(row) && !row.doubtful)
      counts.set(row.class, (counts.get(row.class) ?? 0) + 1);
  }
  return counts;
}
