// Builds elements. Strings always become text nodes, so no name can turn into markup.

const SVG = "http://www.w3.org/2000/svg";

/** An HTML element: `h("button.primary", {onclick}, "Save")`. The properties may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag || "div"), classes, rest);
}

/** An SVG element, written as for `h`. */
export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElementNS(SVG, tag), classes, rest);
}

function furnish(element, classes, rest) {
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(element, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** Replaces an element's children. Lists are flattened, and null and false are passed over. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((c) => c != null && c !== false));
  return element;
}

/** Sets styles one by one, as the content security policy forbids a `style` attribute. */
export function setStyle(element, styles) {
  for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, value);
}

/** Sets an element's text, and spares the browser a repaint if it is the same. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Gives a function that fills `element` with `build(...values)` whenever the values differ from
 * the last. A button that is rebuilt between a finger's press and its release loses the tap.
 */
export function slot(element, build) {
  let shown;
  return (...values) => {
    const key = JSON.stringify(values);
    if (key !== shown) fill(element, build(...values));
    shown = key;
  };
}

/** Gives a function that runs `work` soon, and at most once in `ms`, however often it is called. */
export function throttled(work, ms) {
  let last = -Infinity;
  let timer = null;
  return () => {
    timer ??= setTimeout(
      () => {
        [timer, last] = [null, performance.now()];
        work();
      },
      Math.max(0, last + ms - performance.now()),
    );
  };
}

/** Calls `redraw` when an element first gets a size, and whenever that changes. */
export function onResize(element, redraw) {
  new ResizeObserver(() => element.clientWidth && redraw()).observe(element);
}

export const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
