// What a threshold would flag on a style's latest cloth. The station must inspect that cloth
// again, beside the running roll, so it is asked only once the operator wants to know.

import { get } from "../common/api.js";
import { thumbnail } from "../common/defects.js";
import { clamp, fill, h } from "../common/dom.js";
import { count, metres, number, sentence, size } from "../common/format.js";
import { icon } from "../common/icons.js";
import { pill } from "../common/parts.js";

const MOST_SHOWN = 42;

export function previewOf(style) {
  const offer = (text) =>
    h(".row.wrap", h("button", { onclick: load }, icon("eye"), "Preview"), h("p.faint", text));
  const element = h(
    ".stack.preview",
    offer("See what would be flagged on this style's latest cloth."),
  );
  let [preview, isAsked, threshold] = [null, false, null];

  async function load() {
    if (isAsked) return;
    isAsked = true;
    fill(element, h("p.faint", "Inspecting the latest cloth again. This takes some seconds…"));
    try {
      preview = await get("styles/preview", { name: style.name });
      preview.items = preview.candidates.map(candidateOf); // the best score first
      show(threshold);
    } catch (error) {
      fill(element, h("p.faint", error.message));
    }
  }

  function show(wanted) {
    threshold = wanted;
    if (!preview) return;
    const { candidates, items, listed } = preview;
    const flaggedAt = (least) => candidates.filter(({ score }) => score >= least).length;
    const [flagged, now] = [flaggedAt(threshold), flaggedAt(style.threshold)];
    const change = `${number(Math.abs(flagged - now))} ${flagged > now ? "more" : "fewer"} than now`;
    const words = [
      h("b", count(flagged, "mark")),
      ` would score in the latest ${metres(preview.metres)} `,
    ];
    // Of many, those on either side of the threshold tell the most.
    const first = clamp(flagged - MOST_SHOWN / 2, 0, Math.max(items.length - MOST_SHOWN, 0));
    const shown = items.slice(first, first + MOST_SHOWN);
    for (const item of shown) item.mark(threshold, listed);
    fill(
      element,
      h("p.summary", words, flagged !== now && pill("accent", change)),
      h(
        "ul.gallery",
        shown.map((item) => item.element),
      ),
    );
  }
  return { element, load, show };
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
