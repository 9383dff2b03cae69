// Live: the roll that is running, or else the one that ran last.

import { lastRoll } from "../common/api.js";
import { RollDefects } from "../common/defects.js";
import { h, slot, throttled } from "../common/dom.js";
import { clock, number } from "../common/format.js";
import { detailsOf, figure, gradeFigure, pointsFigure } from "../common/grade.js";
import { icon } from "../common/icons.js";
import { mapLegend, RollMap } from "../common/map.js";
import { card, link, pill, segments } from "../common/parts.js";
import { editRoll, endRoll, startRoll } from "../common/roll-forms.js";
import { followStatus, listen, station } from "../common/station.js";
import { clothView } from "./cloth.js";
import { healthLights } from "./health.js";
import { latestDefects } from "./latest.js";

const REDRAW_MS = 250;
const SPANS = [
  [null, "Whole roll"],
  [50_000, "Last 50 m"],
  [10_000, "Last 10 m"],
];
const NO_ROLL = { roll: { length_m: 0, running: true }, rows: new Map() };

export async function livePage({ signal }) {
  let list = null; // of the roll that is shown
  let following = new AbortController();
  let lastMm = null;

  const [heading, figures] = [h("header.heading"), h(".figures")];
  const showHeading = slot(heading, (_, state) => headingOf(() => list?.roll, state));
  const showFigures = slot(figures, figuresOf);
  const cloth = clothView(() => list, signal);
  const latest = latestDefects();
  const map = new RollMap((row) => row && location.assign(`#/review/${list.roll.id}/${row.id}`));
  const showMap = () => map.show(list ?? NO_ROLL, { lastMm });
  const spans = segments(SPANS, lastMm, (span) => {
    lastMm = span;
    showMap();
  });

  function draw() {
    const { roll: running, moving, speed_m_per_min, width_mm } = station.status;
    const roll = list?.roll;
    const state = !roll?.running ? "ended" : moving ? "moving" : "still";
    showHeading(
      roll && [roll.id, roll.name, roll.lot, roll.order, roll.customer, roll.styles],
      state,
    );
    showFigures(roll, running ? speed_m_per_min : 0, (running && width_mm) || roll?.width_mm);
    latest.show(list);
    showMap();
  }
  const drawSoon = throttled(draw, REDRAW_MS);

  async function follow(roll) {
    following.abort();
    following = new AbortController();
    list = roll ? new RollDefects(roll, AbortSignal.any([signal, following.signal])) : null;
    if (list) list.onchange = drawSoon;
    await list?.load();
    draw();
  }
  const followLast = async () => follow(station.status.roll ?? (await lastRoll()));
  const quietly = (loading) => loading.catch(() => {}); // it is loaded again on reconnecting

  await followLast();
  followStatus(({ roll }) => roll && roll.id !== list?.roll.id && quietly(follow(roll)), signal);
  listen("roll", (roll) => roll.dropped && quietly(followLast()), signal);
  listen("connected", () => quietly(followLast()), signal);

  const mapCard = card("Map", [mapLegend(), spans], map.element);
  mapCard.classList.add("roll-map");
  return h(".live", heading, figures, cloth, latest.element, mapCard, healthLights(signal));
}

function headingOf(current, state) {
  const roll = current();
  const start = h(
    "button.primary",
    { onclick: () => startRoll(current()) },
    icon("play"),
    roll?.running ? "Next roll" : "Start roll",
  );
  if (!roll) return [h(".title", h("h1", "No roll yet")), start];
  const pills = {
    moving: ["good", "Running"],
    still: ["plain", "No new cloth"],
    ended: ["plain", "Ended"],
  };
  const edit = h(
    "button.square",
    { "aria-label": "Edit details", onclick: () => editRoll(current()) },
    icon("edit"),
  );
  return [
    h(".title", h(".row", h("h1.cut", roll.name), pill(...pills[state])), detailsOf(roll)),
    edit,
    roll.running
      ? h("button", { onclick: () => endRoll(current()) }, icon("stop"), "End roll")
      : link(`#/roll/${roll.id}`, "report", "Results"),
    start,
  ];
}

function figuresOf(roll, speed, width) {
  const times =
    roll && (roll.ended ? `ended at ${clock(roll.ended)}` : `since ${clock(roll.started)}`);
  return [
    gradeFigure(roll),
    pointsFigure(roll?.grade),
    figure("Length", number(roll?.length_m, 1), "m", times),
    figure("Speed", number(speed, speed < 100 ? 1 : 0), "m/min"),
    figure("Width", number(width || null), "mm"),
  ];
}
