// Files that come in and go out: the results of `weftscan roll`, and the corrections.

import { get, send, url } from "../common/api.js";
import { ask, openDialog, toast } from "../common/dialog.js";
import { h } from "../common/dom.js";
import { number } from "../common/format.js";
import { facts, field, link } from "../common/parts.js";

const RESULT_FILES = {
  inspection: "inspection.json",
  defects: "defects.csv",
  grade: "grade.json",
  order: "order.json",
};
const NEEDED = ["inspection", "defects"];

/** Takes a whole folder, so that a review or the buyer's rules can't be left behind unnoticed. */
export function openResults() {
  const picker = h("input", { type: "file", webkitdirectory: true, required: true });
  const command = h("b", "weftscan roll");
  return ask({
    title: "Open results for review",
    action: "Open",
    content: [
      h(
        "p.faint",
        "Choose a folder that ",
        command,
        " wrote. The station keeps a copy, and leaves your files as they are.",
      ),
      field("Folder", picker),
    ],
    async submit() {
      const texts = {};
      const files = new Map(
        [...picker.files].map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, ""), file]),
      );
      for (const [key, name] of Object.entries(RESULT_FILES)) {
        if (files.has(name)) texts[key] = await files.get(name).text();
        else if (NEEDED.includes(key))
          throw new Error(`That folder has no ${name}. Choose the one that was given as --out.`);
      }
      const roll = await send("POST", "imports", texts);
      location.assign(`#/roll/${roll.id}`);
    },
  });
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
    toast(error.message, "bad");
  }
}
