// The tools that take over the panel: resizing, adding and joining.
//
// A tool has a `panel`, and may have a `box` to lay on the cloth, the `picked` rows' ids, and
// handlers for a key, a tap on the cloth and a tap on another row's box.

import { isGap, isRejected, nameOf, thumbnailOf } from "../common/defects.js";
import { clamp, h, rem } from "../common/dom.js";
import { number, place } from "../common/format.js";
import { field } from "../common/parts.js";
import { askClass } from "./dialogs.js";
import { followDrag } from "./gestures.js";
import { keyButton } from "./keys.js";
import { between, clothOf, contains, distance, edges, rounded, union } from "./rectangles.js";

const SIDES = { width_mm: "Width", length_mm: "Length", x_mm: "Across", y_mm: "Along" };
const CORNERS = { nw: [0, 1], ne: [2, 1], sw: [0, 3], se: [2, 3] }; // the edges that each moves
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP_PX = 6;
const SMALLEST_MM = 0.1;
const NEIGHBOURS = 5;

export function resizeTool(session) {
  const row = session.queue.current;
  if (!contains(session.viewer.visible, row)) session.viewer.aim(row, true); // to reach its corners
  const save = (box) => session.reshape("resize", { defect: row.id, ...box });
  return { ...boxTool(session, row, "Resize", "Save", save), hidden: row.id };
}

export function addTool(session) {
  const { viewer } = session;
  const [left, top, right, bottom] = edges(viewer.visible);
  const [x, y, half] = [(left + right) / 2, (top + bottom) / 2, (2.5 * rem()) / viewer.scale];
  async function save(box) {
    const label = await askClass();
    if (label) session.reshape("add", { label, ...box });
  }
  const tool = boxTool(
    session,
    between(x - half, y - half, x + half, y + half),
    "Add a defect",
    "Next",
    save,
  );
  return { ...tool, ontap: tool.centreOn };
}

function panelOf(session, title, content, finish) {
  const cancel = keyButton("", { key: "Escape", text: "Cancel", onclick: () => session.use(null) });
  return [h("h1", title), content, h(".actions", cancel, finish)];
}

function boxTool(session, start, title, action, save) {
  const { viewer, list } = session;
  let rectangle;

  /** Sets the box, pushed back onto the cloth. `typing` is a field to leave as it is. */
  function set(wanted, typing) {
    const cloth = clothOf(list.roll);
    const width_mm = clamp(wanted.width_mm, SMALLEST_MM, cloth.width_mm);
    const length_mm = clamp(wanted.length_mm, SMALLEST_MM, cloth.length_mm);
    const x_mm = clamp(wanted.x_mm, cloth.x_mm, cloth.x_mm + cloth.width_mm - width_mm);
    rectangle = {
      x_mm,
      y_mm: clamp(wanted.y_mm, 0, cloth.length_mm - length_mm),
      width_mm,
      length_mm,
    };
    for (const input of inputs)
      if (input !== typing) input.value = +rectangle[input.name].toFixed(1);
    place();
  }
  const place = () => viewer.put(box, rectangle);

  /** Moves some of a box's edges, by screen pixels. */
  function shift(from, moved, dx, dy) {
    const [left, top, right, bottom] = edges(from).map(
      (edge, i) => edge + (moved.includes(i) ? (i % 2 ? dy : dx) / viewer.scale : 0),
    );
    set(
      between(
        Math.min(left, right),
        Math.min(top, bottom),
        Math.max(left, right),
        Math.max(top, bottom),
      ),
    );
  }
  const dragging = (moved) => (event) => {
    const from = rectangle;
    followDrag(event, (dx, dy) => shift(from, moved, dx, dy));
  };

  function oninput({ target }) {
    if (Number.isFinite(target.valueAsNumber))
      set({ ...rectangle, [target.name]: target.valueAsNumber }, target);
  }
  const inputs = Object.keys(SIDES).map((name) =>
    h("input", {
      name,
      type: "number",
      step: "any",
      min: 0,
      oninput,
      onchange: () => set(rectangle),
    }),
  );
  const handles = Object.entries(CORNERS).map(([corner, moved]) =>
    h(`i.${corner}`, { onpointerdown: dragging(moved) }),
  );
  const box = h(
    ".box.editing",
    { onpointerdown: dragging([0, 1, 2, 3]), onclick: (event) => event.stopPropagation() },
    handles,
  );
  set(start);

  const content = h(
    ".stack.content",
    h(
      "p.faint",
      viewer.isFixed
        ? "Type the defect's size and place."
        : "Drag the box and its corners to fit the defect.",
    ),
    h(
      ".pair",
      inputs.map((input) => field(`${SIDES[input.name]}, mm`, input)),
    ),
    h("p.small.faint.keys", "Arrows move it. Shift and arrows resize it."),
  );
  const finish = keyButton(".primary", {
    key: "Enter",
    text: action,
    onclick: () => save(rounded(rectangle)),
  });
  return {
    panel: panelOf(session, title, content, finish),
    box,
    place,
    centreOn: (x, y) =>
      set({ ...rectangle, x_mm: x - rectangle.width_mm / 2, y_mm: y - rectangle.length_mm / 2 }),
    onkey({ key, shiftKey }) {
      if (!(key in ARROWS)) return false;
      shift(
        rectangle,
        shiftKey ? [2, 3] : [0, 1, 2, 3],
        ...ARROWS[key].map((way) => way * KEY_STEP_PX),
      );
      return true;
    },
  };
}

export const canJoin = (row) => !isGap(row) && !isRejected(row);

export function joinTool(session) {
  const { list, viewer, queue } = session;
  const row = queue.current;
  const picked = new Map([[row.id, row]]);
  const nearest = queue.rows
    .filter((other) => other.id !== row.id && canJoin(other))
    .map((other) => [other, distance(row, other)])
    .sort((a, b) => a[1] - b[1])
    .slice(0, NEIGHBOURS);

  function toggle(other) {
    if (other.id === row.id || !canJoin(other)) return;
    if (!picked.delete(other.id)) picked.set(other.id, other);
    buttons.forEach((button, i) => (button.ariaPressed = String(picked.has(nearest[i][0].id))));
    finish.disabled = picked.size < 2;
    viewer.aim(union([...picked.values()]), true);
  }
  const buttons = nearest.map(([other, mm], i) =>
    h(
      "button.neighbour",
      { "aria-keyshortcuts": String(i + 1), "aria-pressed": "false", onclick: () => toggle(other) },
      thumbnailOf(list.roll, other),
      h(
        "span.grow",
        h("span.cut", nameOf(other)),
        h("span.small.faint", `${mm < 1000 ? `${number(mm)} mm` : place(mm)} away`),
      ),
      h("kbd", { "aria-hidden": "true" }, String(i + 1)),
    ),
  );
  const onclick = () => session.reshape("join", { defects: [...picked.keys()] });
  const finish = keyButton(".primary", { key: "Enter", text: "Join", disabled: true, onclick });
  const content = h(
    ".stack.content.neighbours",
    h("p.faint", "Choose the other parts of this defect."),
    buttons,
  );
  return { panel: panelOf(session, "Join", content, finish), picked, onpick: toggle };
}
