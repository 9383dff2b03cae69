// A style's sensitivity, with a preview of what it would flag on the latest cloth.
//
// The operator sees steps from -10 to 10. Step 0 is the model's own threshold, and the steps are
// even in logits, as scores crowd together near 1.

import { send } from "../common/api.js";
import { showFailure, toast } from "../common/dialog.js";
import { fill, h } from "../common/dom.js";
import { moment } from "../common/format.js";
import { icon } from "../common/icons.js";
import { hasOperator } from "../common/operator.js";
import { card } from "../common/parts.js";
import { previewOf } from "./preview.js";

const STEPS = 10;
const [LOWEST, HIGHEST] = [0.05, 0.99]; // thresholds that the station takes

const logit = (score) => Math.log(score / (1 - Math.min(score, 1 - 1e-9)));

/** The threshold at each step, from -10 to 10. */
function thresholdsAround(automatic) {
  return Array.from({ length: 2 * STEPS + 1 }, (_, i) => {
    const end = i > STEPS ? Math.min(LOWEST, automatic) : Math.max(HIGHEST, automatic);
    const logits = logit(automatic) + (logit(end) - logit(automatic)) * Math.abs(i / STEPS - 1);
    return i === STEPS ? automatic : Math.max(1 / (1 + Math.exp(-logits)), LOWEST);
  });
}

export function sensitivityCard(style) {
  const thresholds = thresholdsAround(style.automatic);
  const gaps = thresholds.map((threshold) => Math.abs(logit(threshold) - logit(style.threshold)));
  let saved = style.custom ? gaps.indexOf(Math.min(...gaps)) - STEPS : 0;

  const range = { type: "range", min: -STEPS, max: STEPS, value: saved };
  const slider = h("input", { ...range, "aria-label": "Sensitivity", oninput: () => moveBy(0) });
  const [reading, signed] = [h("output"), h("p.small.faint.cut")];
  const apply = h("button.primary", { onclick: save }, "Apply");
  const reset = h("button", { onclick: () => moveBy(-slider.valueAsNumber) }, "Automatic");
  const preview = previewOf(style);

  function moveBy(steps) {
    slider.valueAsNumber += steps;
    show();
    preview.load();
  }

  function show() {
    const step = slider.valueAsNumber;
    fill(reading, step ? `${step > 0 ? "+" : "−"}${Math.abs(step)}` : "Auto");
    fill(
      signed,
      style.changed && `Set by ${style.changed.by || "an operator"} · ${moment(style.changed.at)}`,
    );
    [apply.disabled, reset.disabled] = [step === saved, step === 0];
    preview.show(step === saved ? style.threshold : thresholds[step + STEPS]);
  }

  async function save() {
    if (!(await hasOperator())) return;
    const step = slider.valueAsNumber;
    try {
      const threshold = step ? thresholds[step + STEPS] : null;
      Object.assign(style, await send("PUT", "styles/threshold", { name: style.name, threshold }));
      saved = step;
      toast("Saved. It holds from the next roll.");
      show();
    } catch (error) {
      showFailure(error);
    }
  }

  const nudge = (name, label, steps) =>
    h("button.square", { "aria-label": label, onclick: () => moveBy(steps) }, icon(name));
  const ends = h(
    "p.small.faint",
    h("span", "Fewer false alarms"),
    h("span", "Fewer missed defects"),
  );
  const scale = [
    nudge("minus", "Less sensitive", -1),
    h(".scale", slider, ends),
    nudge("plus", "More sensitive", 1),
  ];
  show();
  return card("Sensitivity", signed, h(".dial", reading, scale, reset, apply), preview.element);
}
