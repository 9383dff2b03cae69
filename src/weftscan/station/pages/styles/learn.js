// The dialog that has the station learn a style from the next few metres.

import { send } from "../common/api.js";
import { ask } from "../common/dialog.js";
import { h } from "../common/dom.js";
import { segments, textField } from "../common/parts.js";
import { station } from "../common/station.js";

const LENGTHS = [1, 3, 5, 10].map((metres) => [metres, `${metres} m`]);
const WAYS = [
  [false, "Add this cloth to it"],
  [true, "Learn it afresh"],
];

const folded = (name) => name.toLowerCase().replaceAll(/\s/g, "");

export function learnStyle() {
  const choice = { metres: 3, replace: false };
  const again = h(
    ".field",
    { hidden: true },
    h("span", "That style is known already"),
    segments(WAYS, false, (way) => (choice.replace = way)),
  );
  const oninput = ({ target }) =>
    (again.hidden = !station.status.styles.map(folded).includes(folded(target.value)));
  return ask({
    title: "Learn a style",
    action: "Start learning",
    content: [
      h(
        "p.faint",
        "The station learns how good cloth looks from the next few metres. Run a stretch without defects.",
      ),
      textField("Name", "name", "", { required: true, maxlength: 60, oninput }),
      again,
      h(
        ".field",
        h("span", "Length to learn from"),
        segments(LENGTHS, choice.metres, (metres) => (choice.metres = metres)),
      ),
    ],
    submit: ({ name }) =>
      send("POST", "styles", {
        name,
        metres: choice.metres,
        replace: choice.replace && !again.hidden,
      }),
  });
}
