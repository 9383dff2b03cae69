// The station's pages. The address's hash names a page, such as `#/review/12/7`.
//
// A page is a function of `{path, query, signal}` that gives its element, perhaps after loading.
// The signal is aborted when the page is left, which ends its listeners.

import { fill } from "./common/dom.js";
import { emptyState } from "./common/parts.js";
import { connect, firstStatus, listen } from "./common/station.js";
import { livePage } from "./live/page.js";
import { reviewPage } from "./review/page.js";
import { rollsPage } from "./rolls/page.js";
import { reportPage } from "./rolls/report.js";
import { rollPage } from "./rolls/roll.js";
import { trendsPage } from "./rolls/trends.js";
import { showAlarms } from "./shell/alarms.js";
import { markPage, showNavigation } from "./shell/navigation.js";
import { showSignIn } from "./shell/sign-in.js";
import { stylesPage } from "./styles/page.js";

const PAGES = new Map([
  ["live", { open: livePage, tab: "live" }],
  ["review", { open: reviewPage, tab: "review" }],
  ["rolls", { open: rollsPage, tab: "rolls" }],
  ["roll", { open: rollPage, tab: "rolls" }],
  ["report", { open: reportPage, tab: "rolls" }],
  ["trends", { open: trendsPage, tab: "rolls" }],
  ["styles", { open: stylesPage, tab: "styles" }],
]);

const main = document.querySelector("main");
let visit = new AbortController();

async function openPage() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const address = new URL(location.hash.slice(1), location.origin);
  const [name, ...path] = address.pathname.split("/").filter(Boolean);
  const page = PAGES.get(name) ?? PAGES.get("live");
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  markPage(page.tab);
  main.focus(); // keys must go to the page, and not to the link that opened it
  let element;
  try {
    element = await page.open({ path, query: address.searchParams, signal });
  } catch (error) {
    element = emptyState("alarm", "This page could not be opened", error.message);
    listen("connected", openPage, signal);
  }
  if (!signal.aborted) fill(main, element).scrollTo(0, 0);
}

listen("locked", () => {
  visit.abort();
  showSignIn();
});
showNavigation(document.querySelector("nav"));
showAlarms(document.querySelector("#alarms"));
connect();
// A screen that goes to sleep shows no alarm. Browsers allow this on loopback and over HTTPS.
listen("connected", () => navigator.wakeLock?.request().catch(() => {}));
await firstStatus;
addEventListener("hashchange", openPage);
openPage();
