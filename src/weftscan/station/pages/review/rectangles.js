// Geometry of rectangles on the roll: `{x_mm, y_mm, width_mm, length_mm}`.

export const edges = ({ x_mm, y_mm, width_mm, length_mm }) => [
  x_mm,
  y_mm,
  x_mm + width_mm,
  y_mm + length_mm,
];

export const between = (left, top, right, bottom) => ({
  x_mm: left,
  y_mm: top,
  width_mm: right - left,
  length_mm: bottom - top,
});

export const rounded = (rectangle) =>
  Object.fromEntries(
    Object.entries(between(...edges(rectangle))).map(([side, mm]) => [side, +mm.toFixed(2)]),
  );

export const clothOf = (roll) => between(roll.view_mm[0], 0, roll.view_mm[1], roll.length_m * 1000);

export function union(rectangles) {
  const sides = rectangles.map(edges);
  return between(
    ...[Math.min, Math.min, Math.max, Math.max].map((pick, i) =>
      pick(...sides.map((side) => side[i])),
    ),
  );
}

/** What two rectangles share. A side is negative by as much as they lie apart. */
export function overlap(a, b) {
  const [first, second] = [edges(a), edges(b)];
  return between(
    ...[Math.max, Math.max, Math.min, Math.min].map((pick, i) => pick(first[i], second[i])),
  );
}

export function distance(a, b) {
  const { width_mm, length_mm } = overlap(a, b);
  return Math.hypot(Math.min(width_mm, 0), Math.min(length_mm, 0));
}

export function contains(outer, inner) {
  const shared = overlap(outer, inner);
  return inner.width_mm - shared.width_mm < 0.5 && inner.length_mm - shared.length_mm < 0.5;
}
