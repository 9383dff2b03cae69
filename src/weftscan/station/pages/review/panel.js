// The panel beside the picture: what the row is, and what can be done with it.

import { effectOf, isGap, isInspected, isRejected, nameOf, toneOf } from "../common/defects.js";
import { h, slot } from "../common/dom.js";
import { metres, moment, number, place, sentence, size } from "../common/format.js";
import { facts, pill } from "../common/parts.js";
import { askClass, askInspected } from "./dialogs.js";
import { keyButton } from "./keys.js";
import { addTool, canJoin, joinTool, resizeTool } from "./tools.js";

export function reviewPanel(session) {
  const { queue } = session;
  const [about, actions] = [h(".stack.content"), h(".actions")];
  const showAbout = slot(about, (row, history) => (row ? aboutRow(row, history) : aboutCloth()));
  const showActions = slot(actions, (...state) => actionsOf(session, ...state));
  const element = h("section.card.panel", { "aria-label": "Defect" });
  let shown;

  function show() {
    const { current: row, rows } = queue;
    showAbout(row, session.history);
    const kind = !row ? "cloth" : isGap(row) ? "gap" : "defect";
    const mayJoin = row && canJoin(row) && rows.some((other) => other !== row && canJoin(other));
    showActions(kind, row?.open, mayJoin, row && isInspected(row));
    if (session.tool !== shown)
      element.replaceChildren(...(session.tool?.panel ?? [about, actions]));
    shown = session.tool;
  }
  return { element, show };
}

const aboutCloth = () => [
  h("h1", "The cloth"),
  h("p.faint", "Drag to move along the roll, and add any defect that was missed."),
];

function aboutRow(row, history) {
  const latest = history.filter((review) => !review.undone).sort((a, b) => b.id - a.id)[0];
  const tags = [
    !isGap(row) && pill(toneOf(row), effectOf(row)),
    row.review === "confirmed" && pill("good", row.added ? "Added" : "Confirmed"),
    row.open && pill("bad", "Ongoing"),
  ];
  const measures = isGap(row)
    ? [
        ["Length", metres(row.length_mm / 1000)],
        ["Width", `${number(row.width_mm)} mm`],
      ]
    : [
        ["Size", size(row)],
        ["Model's score", !row.added && `${Math.floor(row.score * 100)}%`],
      ];
  return [
    h(".row.wrap.name", h("h1", nameOf(row)), h(".row", tags)),
    row.reason && h("p", sentence(row.reason)),
    facts([["Along", place(row.y_mm)], ["Across", `${number(row.x_mm)} mm`], ...measures]),
    row.open &&
      h(
        "p.small.faint.hint",
        "It may still grow. If it does, a rejection, a new size or a join is undone.",
      ),
    row.doubtful &&
      !isRejected(row) &&
      h("p.small.faint.hint", "It scores only if you confirm it."),
    latest &&
      h(
        "p.small.faint.hint",
        [latest.text, latest.by, moment(latest.at)].filter(Boolean).join(" · "),
      ),
  ];
}

function actionsOf(session, kind, isOpen, mayJoin, isCleared) {
  const button = (selector, key, icon, text, act, more = {}) =>
    keyButton(selector, { key, icon, text, onclick: () => session.isBusy || act(), ...more });
  const tool = (make) => () => session.use(make(session));
  const add = button(
    kind === "defect" ? "" : ".wide",
    "A",
    "plus",
    kind === "defect" ? "Add" : "Add a defect",
    tool(addTool),
  );

  async function relabel() {
    const defect = session.queue.id;
    const label = await askClass();
    if (label) session.judge("relabel", { defect, label });
  }
  async function clear() {
    const gap = session.queue.current;
    if (await askInspected(gap)) session.judge("inspected", { defect: gap.id });
  }

  if (kind === "cloth") return add;
  if (kind === "gap") {
    return [
      button(".wide.verdict", "I", "eye", "I inspected it", clear, {
        disabled: isOpen || isCleared,
      }),
      add,
    ];
  }
  // In a mill, to reject mostly means to fail the cloth, so these two say what they mean.
  const [confirm, reject] = ["confirm", "reject"].map((action) => () => session.judge(action));
  return [
    button(".verdict.confirm", "C", "check", "Confirm", confirm, { hint: "It is a defect" }),
    button(".verdict.reject", "X", "cross", "Reject", reject, { hint: "It is good cloth" }),
    button("", "L", "tag", "Relabel", relabel),
    button("", "R", "resize", "Resize", tool(resizeTool)),
    button("", "J", "join", "Join", tool(joinTool), { disabled: !mayJoin }),
    add,
  ];
}
