// The picture with its boxes and buttons, or the word that the review is done.

import { isGap, isRejected, nameOf, toneOf } from "../common/defects.js";
import { fill, h, slot } from "../common/dom.js";
import { verdictOf } from "../common/grade.js";
import { emptyState, link } from "../common/parts.js";
import { station } from "../common/station.js";
import { keyButton } from "./keys.js";
import { distance } from "./rectangles.js";

const MOST_BOXES = 150;
const ZOOM_STEP = 1.6;

export function reviewStage(session) {
  const { viewer, queue, list } = session;
  const [others, editing, done] = [h("div"), h("div"), h(".cover")];
  const showDone = slot(done, (isDone, ...state) => isDone && doneOf(session, ...state));
  let boxes = new Map();
  let tool;
  viewer.layer.append(others, editing);
  viewer.element.addEventListener("click", (event) =>
    session.tool?.ontap?.(...viewer.pointAt(event)),
  );

  function boxOf(id) {
    function onclick() {
      const row = list.rows.get(id);
      if (session.tool) session.tool.onpick?.(row);
      else if (id !== queue.id) session.open(row);
    }
    return h(".box", { onclick }, h("span.cut"));
  }

  function showBoxes() {
    const { visible } = viewer;
    const isShown = (row) =>
      row.id !== session.tool?.hidden &&
      (row.id === queue.id || !(isRejected(row) || isGap(row))) &&
      distance(row, visible) === 0;
    // The current row comes first, as the number of boxes is limited, and so lies under the rest.
    const rows = queue.rows
      .filter(isShown)
      .sort((a, b) => (b.id === queue.id) - (a.id === queue.id));
    const before = boxes;
    boxes = new Map(rows.slice(0, MOST_BOXES).map(({ id }) => [id, before.get(id) ?? boxOf(id)]));
    for (const [id, box] of boxes) {
      const row = list.rows.get(id);
      box.dataset.tone = toneOf(row);
      box.firstChild.textContent = nameOf(row);
      box.classList.toggle("current", id === queue.id || Boolean(session.tool?.picked?.has(id)));
      viewer.put(box, row, visible);
    }
    if (String([...before.keys()]) !== String([...boxes.keys()])) fill(others, [...boxes.values()]);
    session.tool?.place?.();
  }
  viewer.onmove = showBoxes;

  function toggleBoxes({ currentTarget }) {
    others.hidden = !others.hidden;
    currentTarget.ariaPressed = String(others.hidden);
  }
  const control = (key, icon, label, onclick) =>
    keyButton(".square", { key, icon, label, onclick });
  const controls = h(
    ".controls",
    control("+", "plus", "Zoom in", () => viewer.zoom(ZOOM_STEP)),
    control("-", "minus", "Zoom out", () => viewer.zoom(1 / ZOOM_STEP)),
    control("0", "target", "Fit the defect", () => viewer.aimAgain()),
    control("B", "eye", "Hide the boxes", toggleBoxes),
  );

  function show() {
    const isDone = !queue.current && !session.place && !session.isBusy;
    showDone(
      isDone,
      list.roll.running,
      queue.rows.length > 0,
      verdictOf(list.roll).text,
      !list.roll.running && station.status.roll?.to_review > 0,
    );
    done.hidden = !isDone;
    controls.hidden = isDone || viewer.isFixed;
    if (tool !== session.tool) fill(editing, (tool = session.tool)?.box);
    showBoxes();
  }
  return { element: h(".stage", viewer.element, controls, done), show };
}

function doneOf(session, isRunning, hasRows, verdict, isAnotherWaiting) {
  const { id, view_mm, grade } = session.list.roll;
  const browse = () => session.browse({ x_mm: (view_mm[0] + view_mm[1]) / 2, y_mm: 0 });
  return emptyState(
    "check",
    hasRows ? "Everything is reviewed" : "No defects to review",
    isRunning ? "The next defect will show here." : `This roll is ${verdict.toLowerCase()}.`,
    grade && h("button", { onclick: browse }, "Look over the cloth"),
    link(`#/roll/${id}`, "report", "Results"),
    isAnotherWaiting && link("#/review", "review", "Review the running roll"),
  );
}
