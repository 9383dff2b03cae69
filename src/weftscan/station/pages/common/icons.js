// Line icons on a grid of 24.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  live: "M2 12h4l3-8 6 16 3-8h4",
  review: "M3 8V4h5M16 4h5v4M21 16v4h-5M8 20H3v-4M8 12l3 3 5-6",
  rolls: `${ring(10, 12, 7.5)}${ring(10, 12, 2.5)}M10 19.5h12`,
  styles: "M8 3v10M8 19v2M16 3v2M16 11v10M3 8h2M11 8h10M3 16h10M19 16h2",
  user: `${ring(12, 8, 4)}M4 21c0-4 3.5-6 8-6s8 2 8 6`,
  check: "M4 12.5l5.5 5.5L20 6.5",
  cross: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
  undo: "M8 4L3 9l5 5M3 9h12a5.5 5.5 0 0 1 0 11h-4",
  tag: "M3 3h9l9 9-9 9-9-9zM8 8h.01",
  resize: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
  join: "M2 12h7M6 8.5L9.5 12 6 15.5M22 12h-7M18 8.5L14.5 12l3.5 3.5M12 4v16",
  play: "M7 4l13 8-13 8z",
  stop: "M6 6h12v12H6z",
  edit: "M4 20l1-5L16 4l4 4L9 19zM13.5 6.5l4 4",
  alarm: "M12 3l10 18H2zM12 10v5M12 18h.01",
  unplugged:
    "M3 3l18 18M2 9c1-1 2.3-1.8 3.5-2.4M11 5c4-.3 8 1 11 4M6 13c1-1 2.3-1.6 3.7-2M16 11.6l2 1.4M9.5 16.5c1.5-1.2 3.5-1.2 5 0M12 20h.01",
  camera: `M3 7h4l2-3h6l2 3h4v13H3z${ring(12, 13, 3.5)}`,
  search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L21 21`,
  download: "M12 3v12M7 10l5 5 5-5M4 20h16",
  upload: "M12 16V4M7 9l5-5 5 5M4 20h16",
  report: "M6 3h8l5 5v13H6zM9.5 13h6M9.5 17h6",
  history: `${ring(12, 12, 9)}M12 7v5l3.5 2`,
  eye: `M2 12c2.5-4.5 6-7 10-7s7.5 2.5 10 7c-2.5 4.5-6 7-10 7s-7.5-2.5-10-7z${ring(12, 12, 3)}`,
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  target: `${ring(12, 12, 6.5)}M12 2v6M12 16v6M2 12h6M16 12h6`,
};

export function icon(name) {
  return svg(
    "svg.icon",
    { viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
}
