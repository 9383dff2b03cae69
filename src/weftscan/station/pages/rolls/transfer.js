// Files that come in and go out: the results of `weftscan roll`, and the corrections.

import { get, send, url } from "../common/api.js";
import { ask, openDialog, toast } from "../common/dialog.js";
import { h } from "../common/dom.js";
import { number } from "../common/format.js";
import { facts, field, link } from "../common/parts.js";

const RESULT_FILES = { inspection: "inspection.json", defects: "defects.csv", grade: "grade.json" };

export function openResults() {
  const picker = h("input", { type: "file", multiple: true, accept: ".json,.csv", required: true });
  return ask({
    title: "Open results for review",
    action: "Open",
    content: [
      h(
        "p.faint",
        "From a folder that ",
        h("b", "weftscan roll"),
        " wrote, choose inspection.json, defects.csv and grade.json together. The station keeps a copy, and leaves your files as they are.",
      ),
      field("Files", picker),
    ],
    async submit() {
      const texts = {};
      for (const [key, name] of Object.entries(RESULT_FILES)) {
        const file = [...picker.files].find((file) => file.name.toLowerCase() === name);
        // Without the list or the grade, a review or the buyer's rules would be lost unnoticed.
        if (!file) throw new Error(`${name} is missing. Choose all three files together.`);
        texts[key] = await file.text();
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
