// Requests to the station. A failure is an Error whose message can be shown as it is.

import { announce } from "./station.js";
import { operator } from "./operator.js";

const PATIENCE_MS = 60_000;

/** The address of a path under /api. Empty values are left out of its query. */
export function url(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return `api/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export async function request(address, options = {}) {
  let response;
  try {
    response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  } catch {
    throw new Error("The station did not answer. Try again when it is back.");
  }
  if (response.ok) return response;
  if (response.status === 401) announce("locked");
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `The station failed with error ${response.status}.`);
}

export async function get(path, query) {
  return (await request(url(path, query))).json();
}

/** The latest roll with cloth, and of those one that ran here rather than came from files. */
export async function lastRoll() {
  const graded = (await get("rolls", { limit: 20 })).filter((roll) => roll.grade);
  return graded.find((roll) => !roll.imported) ?? graded[0];
}

/** Sends a change, in the operator's name. */
export async function send(method, path, body = {}) {
  const response = await request(url(path), {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ by: operator(), ...body }),
  });
  return response.status === 204 ? null : response.json();
}

/** Wraps a loader so that only its newest call reaches `show` or `fail`, however answers arrive. */
export function newestOnly(load, show, fail) {
  let newest;
  return async (...values) => {
    const loading = (newest = load(...values));
    try {
      const loaded = await loading;
      if (loading === newest) show(loaded);
    } catch (error) {
      if (loading === newest) fail(error);
    }
  };
}
