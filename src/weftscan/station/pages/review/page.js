// Review: one defect after another. The address may name a roll and a defect.

import { lastRoll } from "../common/api.js";
import { RollDefects } from "../common/defects.js";
import { showFailure } from "../common/dialog.js";
import { h, slot, throttled } from "../common/dom.js";
import { count, number } from "../common/format.js";
import { rateOf, rateUnit, verdictOf } from "../common/grade.js";
import { RollMap } from "../common/map.js";
import { bar, emptyState, link } from "../common/parts.js";

import { showHistory } from "./dialogs.js";
import { keyButton, onKeys } from "./keys.js";
import { reviewPanel } from "./panel.js";
import { Session } from "./session.js";
import { reviewStage } from "./stage.js";
import { reviewStrip } from "./strip.js";

const REDRAW_MS = 300;

export async function reviewPage({ path: [rollId, defectId], signal }) {
  const roll = rollId ? { id: Number(rollId) } : await lastRoll();
  if (!roll) {
    const text = "Defects come here once a roll is running.";
    return emptyState(
      "review",
      "Nothing to review yet",
      text,
      link("#/live", "live", "Go to Live"),
    );
  }
  const list = new RollDefects(roll, signal);
  await list.load();
  const session = new Session(list, signal);
  const { queue } = session;
  await session.open(list.rows.get(Number(defectId)) ?? queue.next);

  const parts = [
    headingOf(session),
    reviewStage(session),
    reviewPanel(session),
    reviewStrip(session),
  ];
  const map = new RollMap((row, place) =>
    row ? session.open(row) : list.roll.grade && session.browse(place),
  );
  const page = h(
    ".review",
    parts.map((part) => part.element),
    h(".card.overview", map.element),
  );

  function draw() {
    page.ariaBusy = String(session.isBusy);
    for (const part of parts) part.show();
    if (!session.isBusy) map.show(list, { ring: queue.current ?? session.place });
  }
  const drawSoon = throttled(draw, REDRAW_MS);
  session.onchange = draw;
  list.onchange = (haveRowsChanged) => {
    if (haveRowsChanged) session.refresh();
    drawSoon();
  };
  onKeys(page, (event) => session.tool?.onkey?.(event) || panByKey(session.viewer, event), signal);
  draw();
  return page;
}

/** Up and down move along the cloth. With Shift, left and right move across it. */
function panByKey(viewer, { key, shiftKey }) {
  const ways = {
    ArrowUp: [0, 1],
    ArrowDown: [0, -1],
    ...(shiftKey && { ArrowLeft: [1, 0], ArrowRight: [-1, 0] }),
  };
  if (!(key in ways)) return false;
  viewer.pan(...ways[key].map((way) => (way * viewer.element.clientHeight) / 3));
  return true;
}

function headingOf(session) {
  const { list, queue } = session;
  const [title, standing] = [h(".title"), h(".standing", { role: "group", "aria-label": "Grade" })];
  const showTitle = slot(title, (id, name, waiting, all) => [
    h("h1.cut", h("a", { href: `#/roll/${id}` }, name)),
    h(
      ".row.progress",
      bar(all ? 1 - waiting / all : 1, "accent"),
      h(
        "span.faint",
        waiting ? `${number(waiting)} of ${number(all)} left to review` : "Nothing left to review",
      ),
    ),
  ]);
  const showStanding = slot(standing, ({ tone, text }, grade) => {
    standing.dataset.tone = tone;
    const rate =
      grade && `${number(rateOf(grade), 1)} ${rateUnit(grade.rules)}, limit ${grade.rules.limit}`;
    return [
      h("strong", text),
      grade && h("div", h("b", count(grade.points, "point")), h("p.faint", rate)),
    ];
  });
  const history = () => showHistory(list.roll, (review) => session.undo(review)).catch(showFailure);
  const element = h(
    "header.heading",
    title,
    standing,
    keyButton("", { key: "H", icon: "history", text: "History", onclick: history }),
    keyButton("", { key: "U", icon: "undo", text: "Undo", onclick: () => session.undo() }),
  );
  function show() {
    showTitle(list.roll.id, list.roll.name, queue.waiting, queue.rows.length);
    showStanding(verdictOf(list.roll), list.roll.grade);
  }
  return { element, show };
}
