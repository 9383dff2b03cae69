// The stream of events from the station, and a watch on whether it still flows.
//
// Pages listen for the station's `status`, `roll` and `defects`, and for `connected` (load again,
// as events were missed), `lost` and `locked` (the password is needed).

const SILENCE_MS = 5000; // the station sends its status at least once a second
const RETRY_MS = 1000;

const events = new EventTarget();
let stream;
let timer;

/** The latest status, and when the connection was lost, if it is. */
export const station = { status: null, lostAt: null };

export function listen(name, handle, signal) {
  events.addEventListener(name, (event) => handle(event.detail), { signal });
}

export function announce(name, detail) {
  events.dispatchEvent(new CustomEvent(name, { detail }));
}

export const firstStatus = new Promise((resolve) => listen("status", resolve));

/** Calls `show` with the status now, and with each new one. */
export function followStatus(show, signal) {
  show(station.status);
  listen("status", show, signal);
}

export function connect() {
  disconnect();
  // A browser has six connections to a host, so hidden tabs give theirs up.
  if (document.hidden) return;
  let isNew = true;
  timer = setTimeout(lose, SILENCE_MS);
  stream = new EventSource("api/events");
  stream.addEventListener("error", lose);
  stream.addEventListener("status", ({ data }) => {
    clearTimeout(timer);
    timer = setTimeout(lose, SILENCE_MS);
    Object.assign(station, { status: JSON.parse(data), lostAt: null });
    if (isNew) announce("connected");
    isNew = false;
    announce("status", station.status);
  });
  for (const name of ["roll", "defects"]) {
    stream.addEventListener(name, ({ data }) => announce(name, JSON.parse(data)));
  }
}

function disconnect() {
  clearTimeout(timer);
  stream?.close();
}

async function lose() {
  disconnect();
  // A stream doesn't say why it was refused, and an ordinary request does.
  const asking = fetch("api/status", { signal: AbortSignal.timeout(RETRY_MS) });
  if ((await asking.catch(() => null))?.status === 401) return announce("locked");
  station.lostAt ??= Date.now();
  announce("lost");
  clearTimeout(timer);
  timer = setTimeout(connect, RETRY_MS);
}

document.addEventListener("visibilitychange", connect);
listen("locked", disconnect);
