// A roll's report, within the page: a kiosk has no tabs, and alarms must stay in view.

import { get, url } from "../common/api.js";
import { h } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { backLink, link } from "../common/parts.js";

export async function reportPage({ path: [id] }) {
  const roll = await get(`rolls/${Number(id)}`);
  const address = url(`rolls/${roll.id}/report.html`);
  const frame = h("iframe", { src: address, title: "Report" });
  const heading = h(
    "header.heading",
    h(
      ".title.row",
      backLink(`#/roll/${roll.id}`, "Back to the roll"),
      h("h1.cut", `Report on ${roll.name}`),
    ),
    link(address, "download", "Save", { download: `${roll.name} report.html` }),
    h("button", { onclick: () => frame.contentWindow.print() }, icon("report"), "Print"),
  );
  return h(".page.report", heading, frame);
}
