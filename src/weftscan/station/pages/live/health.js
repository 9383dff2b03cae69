// A row of lights for the camera, the lamp, the cloth, the pace, the signals and the disk.

import { h, slot } from "../common/dom.js";
import { number, sentence } from "../common/format.js";
import { followStatus } from "../common/station.js";

export function healthLights(signal) {
  const element = h("ul.health", { "aria-label": "Health" });
  const show = slot(element, (lights) =>
    lights.map(([name, tone, text]) =>
      h("li", { "data-tone": tone }, h("span.faint", name), h("b.cut", text)),
    ),
  );
  followStatus((status) => show(lightsOf(status)), signal);
  return element;
}

/** Each light's name, tone and text. What can't be known now is grey, and never green. */
function lightsOf({ alarms, camera, cameras, moving, style, signals, disk, model }) {
  function light(name, kinds, isKnown, text) {
    const alarm = alarms.find(({ kind }) => kind in kinds);
    if (alarm) return [name, alarm.level === "stop" ? "bad" : "warn", kinds[alarm.kind]];
    return [name, isKnown ? "good" : "plain", text];
  }
  const isBlind = alarms.some(({ kind }) => kind === "blind");
  const hasLevel = camera.drift != null && !isBlind;
  const level = hasLevel ? `${number(100 + camera.drift * 100)}%` : "–";
  const space = `${number((100 * disk.used_gb) / disk.cap_gb)}% used`;
  return [
    ...cameras.map((own, i) => [
      cameras.length > 1 ? `Camera ${i + 1}` : "Camera",
      ...stateOf(own),
    ]),
    light("Light", { lamp: hasLevel ? level : "Drifting" }, hasLevel, level),
    light("Cloth", { unknown_cloth: "Unknown" }, style && !isBlind, style ?? "–"),
    light(
      "Inspection",
      { fault: "Fault", behind: "Behind" },
      moving,
      moving ? "Keeping up" : "Idle",
    ),
    ...signals.map(({ name, ok }) => [name, ok ? "good" : "bad", ok ? "Connected" : "Down"]),
    light("Disk", { disk: space }, true, space),
    ...(model.next ? [["Next roll's model", "accent", model.next]] : []),
  ];
}

function stateOf({ state, problem }) {
  if (state === "down") return ["bad", "Down"];
  if (problem) return ["bad", sentence(problem)];
  return state === "running" || state === "behind" ? ["good", "Good"] : ["plain", sentence(state)];
}
