// Files that come in and go out: the results of `weftscan roll`, and the corrections.

import { get, send, url } from "../common/api.js";
import { form, openDialog, showFailure } from "../common/dialog.js";
import { h } from "../common/dom.js";
import { number } from "../common/format.js";
import { facts, link } from "../common/parts.js";

const RESULT_FILES = {
  inspection: "inspection.json",
  defects: "defects.csv",
  grade: "grade.json",
  order: "order.json",
};
const NEEDED = ["inspection", "defects"];

/** Takes a whole folder, so that a review or the buyer's rules can't be left behind unnoticed. */
export function openResults() {
  function onchange() {
    if (picker.files.length) body.requestSubmit();
  }
  async function submit() {
    const files = [...picker.files];
    picker.value = ""; // or choosing the same folder again would be no change
    const roll = await send("POST", "imports", await textsOf(files));
    location.assign(`#/roll/${roll.id}`);
  }
  const picker = h("input", { type: "file", webkitdirectory: true, hidden: true, onchange });
  const text = [
    "Choose a folder that ",
    h("b", "weftscan roll"),
    " wrote. The station keeps a copy, and leaves your files as they are.",
  ];
  const choose = h(
    "button.primary",
    { type: "button", onclick: () => picker.click() },
    "Choose folder",
  );
  const body = form([h("p.faint", text), picker], choose, submit);
  openDialog("Open results for review", body);
}

async function textsOf(files) {
  const texts = {};
  for (const [key, name] of Object.entries(RESULT_FILES)) {
    const file = files.find((file) => file.webkitRelativePath.replace(/^[^/]*\//, "") === name);
    if (file) texts[key] = await file.text();
    else if (NEEDED.includes(key))
      throw new Error(`That folder has no ${name}. Choose the one that was given as --out.`);
  }
  return texts;
}

export async function downloadCorrections() {
  try {
    const { confirmed, rejected } = await get("corrections");
    const download = link(url("corrections.zip"), "download", "Download", { download: true });
    download.classList.add("primary");
    const content = h(
      ".stack",
      h(
        "p.faint",
        "What operators confirm and reject can teach the next model. Give this download to ",
        h("b", "weftscan run"),
        " as data.",
      ),
      facts([
        ["Confirmed defects", number(confirmed)],
        ["Rejected marks", number(rejected)],
      ]),
      download,
    );
    openDialog("Corrections", content);
  } catch (error) {
    showFailure(error);
  }
}
