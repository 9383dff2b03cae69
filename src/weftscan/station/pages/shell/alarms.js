// The banners above every page: a lost connection, the stop signal, alarms, and learning.

import { send } from "../common/api.js";
import { showFailure } from "../common/dialog.js";
import { h, setText, slot } from "../common/dom.js";
import { clock, number, sentence } from "../common/format.js";
import { icon } from "../common/icons.js";
import { bar } from "../common/parts.js";
import { startRoll } from "../common/roll-forms.js";
import { listen, station } from "../common/station.js";

const HEADLINES = {
  blind: "Camera is blind",
  lamp: "Light is drifting",
  unknown_cloth: "Unknown cloth",
  behind: "Falling behind",
  source: "Camera problem",
  signal: "Signal link is down",
  disk: "Disk space",
  model: "Model",
  fault: "Station fault",
};

/** What is wrong now, the worst first. While the connection is lost, nothing else is known. */
export function currentAlarms() {
  if (station.lostAt) {
    const text = `Nothing here has been updated since ${clock(station.lostAt)}. The cloth may be passing uninspected.`;
    return [{ kind: "lost", level: "stop", headline: "No connection to the station", text }];
  }
  const { stop, alarms } = station.status;
  const named = alarms.map((alarm) => ({ ...alarm, headline: HEADLINES[alarm.kind] ?? "Alarm" }));
  const text = stop?.reasons.map(sentence).join(" ");
  return [
    ...(stop ? [{ kind: "stop", level: "stop", headline: "Stop signal is on", text }] : []),
    ...named.filter(({ level }) => level === "stop"),
    ...named.filter(({ level }) => level !== "stop"),
  ];
}

export function showAlarms(element) {
  const [alarmsElement, learningElement] = [h("div"), h("div")];
  const showLearning = learningBanner(learningElement);
  const showBanners = slot(alarmsElement, (alarms, isLearning) =>
    alarms.map((alarm) => banner(alarm, isLearning)),
  );
  element.append(alarmsElement, learningElement);

  function show() {
    const alarms = currentAlarms();
    // Texts change with every figure in them, so they are put into banners that stay.
    showBanners(
      alarms.map(({ text, ...rest }) => rest),
      Boolean(station.status?.learning),
    );
    const texts = alarmsElement.querySelectorAll("p");
    alarms.forEach(({ text }, i) => setText(texts[i], sentence(text)));
    showLearning(station.lostAt ? null : station.status.learning);
    document.body.dataset.alarm = alarms[0]?.level ?? "";
    document.body.classList.toggle("lost", Boolean(station.lostAt));
    document.title = alarms.length ? `⚠ ${alarms[0].headline} · weftscan` : "weftscan";
  }
  listen("status", show);
  listen("lost", show);
}

const action = (text, method, path) =>
  h("button", { onclick: () => send(method, path).catch(showFailure) }, text);

/** A style that was just learnt is used from the next roll, which needn't keep the old one's. */
async function startNextRoll() {
  const { roll } = station.status;
  if (await startRoll(roll && { ...roll, chosen_style: null }))
    send("DELETE", "learning").catch(showFailure);
}

function banner({ kind, level, headline }, isLearning) {
  return h(
    `.banner.${level}`,
    icon(kind === "lost" ? "unplugged" : "alarm"),
    h(".words", h("h2", headline), h("p")),

    kind === "stop" && action("Release stop", "POST", "stop/reset"),
    kind === "unknown_cloth" &&
      !isLearning &&
      h("a.button", { href: "#/styles?learn" }, "Learn it"),
  );
}

function learningBanner(element) {
  const progress = h(".progress");
  const showProgress = slot(progress, (metres, of) => [
    bar(metres / of, "accent"),
    h("b", `${number(Math.min(metres, of), 1)} of ${of} m`),
  ]);
  const showBanner = slot(element, (style, state, text) => {
    if (!state) return null;
    const isOver = state === "done" || state === "failed";
    const verb = { done: "Learnt", failed: "Could not learn" }[state] ?? "Learning";
    return h(
      `.banner.learning.${state}`,
      icon({ done: "check", failed: "alarm" }[state] ?? "styles"),
      h(".words", h("h2", `${verb} ${style}`), h("p", text)),
      state === "collecting" && progress,
      state === "done" && h("button", { onclick: startNextRoll }, "Next roll"),
      state !== "fitting" && action(isOver ? "OK" : "Cancel", "DELETE", "learning"),
    );
  });
  return (learning) => {
    const { style, state, text, metres, of_metres } = learning ?? {};
    showBanner(style, state, state === "collecting" ? "Keep good cloth running." : text);
    if (learning) showProgress(metres, of_metres);
  };
}
