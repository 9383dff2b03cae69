// Dragging, pinching and the mouse's wheel.

const TAP_PX = 6; // a pointer that moves no further has tapped

/** Calls `pan(dx, dy)` and `zoom(factor, dx, dy)`, about a point measured from the centre. */
export function onGestures(element, { pan, zoom }) {
  const pointers = new Map();

  function fromCentre({ clientX, clientY }) {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  }

  element.addEventListener("pointerdown", (event) =>
    pointers.set(event.pointerId, fromCentre(event)),
  );
  element.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = fromCentre(event);
    const [dx, dy] = [now[0] - before[0], now[1] - before[1]];
    if (!element.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < TAP_PX) return;
    element.setPointerCapture(event.pointerId); // only now, as it takes the click from the boxes
    pointers.set(event.pointerId, now);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (!other) return pan(dx, dy);
    const apart = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
    zoom(apart(now) / apart(before), ...other);
  });
  for (const name of ["pointerup", "pointercancel", "pointerleave"]) {
    element.addEventListener(name, (event) => pointers.delete(event.pointerId));
  }
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), ...fromCentre(event));
  });
}

/** Calls `move(dx, dy)` with how far a pointer has gone since `start`, until it lifts. */
export function followDrag(start, move) {
  start.stopPropagation(); // or the cloth would move too
  const drag = new AbortController();
  const listen = (name, handle) =>
    addEventListener(name, (event) => event.pointerId === start.pointerId && handle(event), {
      signal: drag.signal,
    });
  listen("pointermove", (event) =>
    move(event.clientX - start.clientX, event.clientY - start.clientY),
  );
  listen("pointerup", () => drag.abort());
  listen("pointercancel", () => drag.abort());
}
