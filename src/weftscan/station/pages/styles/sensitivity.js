// A style's sensitivity, with a preview of what it would flag on the latest cloth.
//
// The operator sees steps from -10 to 10. Step 0 is the model's own threshold, and the steps are
// even in logits, as scores crowd together near 1.

import { get, send } from "../common/api.js";
import { thumbnail } from "../common/defects.js";
import { showFailure, toast } from "../common/dialog.js";
import { clamp, fill, h } from "../common/dom.js";
import { count, metres, number, sentence, size } from "../common/format.js";
import { icon } from "../common/icons.js";
import { hasOperator } from "../common/operator.js";
import { card, pill } from "../common/parts.js";

const STEPS = 10;
const [LOWEST, HIGHEST] = [0.05, 0.99]; // thresholds that the station takes
const MOST_SHOWN = 42;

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
  const body = h(".stack", h("p.faint", "Looking over this style's latest cloth…"));
  get("styles/preview", { name: style.name }).then(
    (preview) => fill(body, controlsOf(style, preview)),
    (error) => fill(body, controlsOf(style, null), h("p.faint", error.message)),
  );
  return card("Sensitivity", null, body);
}

function controlsOf(style, preview) {
  const thresholds = thresholdsAround(style.automatic);
  const gaps = thresholds.map((threshold) => Math.abs(logit(threshold) - logit(style.threshold)));
  let saved = style.custom ? gaps.indexOf(Math.min(...gaps)) - STEPS : 0;

  const slider = h("input", {
    type: "range",
    min: -STEPS,
    max: STEPS,
    value: saved,
    "aria-label": "Sensitivity",
    oninput: show,
  });
  const [reading, summary] = [h("output"), h("p.summary")];
  const apply = h("button.primary", { onclick: save }, "Apply");
  const reset = h("button", { onclick: () => moveTo(0) }, "Automatic");
  const candidates = (preview?.candidates ?? []).toSorted((a, b) => b.score - a.score);
  const gallery = h("ul.gallery");
  const items = new Map();
  const itemOf = (candidate) =>
    items.get(candidate) ?? items.set(candidate, candidateOf(candidate)).get(candidate);

  function moveTo(step) {
    slider.value = step;
    show();
  }

  function show() {
    const step = slider.valueAsNumber;
    const threshold = step === saved ? style.threshold : thresholds[step + STEPS];
    fill(reading, step ? `${step > 0 ? "+" : "−"}${Math.abs(step)}` : "Auto");
    [apply.disabled, reset.disabled] = [step === saved, step === 0];
    if (!preview) return;
    const flaggedAt = (least) => candidates.filter(({ score }) => score >= least).length;
    const [flagged, now] = [flaggedAt(threshold), flaggedAt(style.threshold)];
    const change =
      flagged !== now &&
      `${number(Math.abs(flagged - now))} ${flagged > now ? "more" : "fewer"} than now`;
    fill(
      summary,
      h("b", count(flagged, "mark")),
      ` would score in the latest ${metres(preview.metres)} `,
      change && pill("accent", change),
    );
    // Of many, those on either side of the threshold tell the most.
    const first = clamp(flagged - MOST_SHOWN / 2, 0, Math.max(candidates.length - MOST_SHOWN, 0));
    const shown = candidates.slice(first, first + MOST_SHOWN);
    for (const candidate of shown) itemOf(candidate).mark(threshold, preview.listed);
    fill(
      gallery,
      shown.map((candidate) => itemOf(candidate).element),
    );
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

  const nudge = (name, label, by) =>
    h(
      "button.square",
      { "aria-label": label, onclick: () => moveTo(slider.valueAsNumber + by) },
      icon(name),
    );
  const scale = h(
    ".scale",
    slider,
    h("p.small.faint", h("span", "Fewer false alarms"), h("span", "Fewer missed defects")),
  );
  show();
  return [
    h(
      ".dial",
      reading,
      nudge("minus", "Less sensitive", -1),
      scale,
      nudge("plus", "More sensitive", 1),
      reset,
      apply,
    ),
    preview && [summary, gallery],
  ];
}

function candidateOf(candidate) {
  const tag = h("span.tag");
  const element = h(
    "li",
    thumbnail(candidate.url),
    tag,
    h("b.cut", sentence(candidate.class)),
    h("span.faint.cut", size(candidate)),
  );
  function mark(threshold, listed) {
    const { score, points } = candidate;
    const [tone, text] =
      score >= threshold
        ? [`p${points}`, count(points, "point")]
        : score >= listed
          ? ["doubt", "Doubtful"]
          : ["plain", "Passes"];
    element.dataset.tone = tone;
    tag.textContent = text;
  }
  return { element, mark };
}
