// Charts over time. A series is `{name, tone, values}`, with a value for each period that has one.

import { fill, h, onResize, rem, svg } from "../common/dom.js";
import { day, number, roundStep } from "../common/format.js";

const PERIOD_MS = { day: 864e5, week: 7 * 864e5, month: 30.4 * 864e5 };
const MONTH = new Intl.DateTimeFormat("en-GB", { month: "short", year: "numeric" });

const timeOf = (period) => new Date(`${period}T12:00`).getTime();

export function lineChart(periods, by, series, limit) {
  const most = Math.max(limit * 1.1, ...series.flatMap(({ values }) => [...values.values()]));
  return chart(periods, by, most, ({ x, y, left, right, step, tip }) => [
    svg("path.limit", { d: `M${left} ${y(limit)}H${right}` }),
    svg("text.limit", { x: left + 4, y: y(limit) - 6 }, `limit ${limit}`),
    series.map(({ name, tone, values }) =>
      svg(
        "g",
        { "data-tone": tone },
        svg("polyline", {
          points: [...values].map(([period, value]) => [x(period), y(value)]).join(" "),
        }),
        [...values].map(([period, value]) =>
          svg(
            "circle",
            { cx: x(period), cy: y(value), r: Math.min(Math.max(step / 5, 1.5), rem() / 3.5) },
            tip(name, period, value),
          ),
        ),
      ),
    ),
  ]);
}

export function barChart(periods, by, series) {
  const total = (period) => series.reduce((sum, { values }) => sum + values.get(period), 0);
  return chart(periods, by, Math.max(...periods.map(total)) || 1, ({ x, y, step, tip }) =>
    periods.map((period) => {
      const width = Math.min(Math.max(0.72 * step, 1), 3 * rem());
      let top = 0;
      return series.map(({ name, tone, values }) => {
        const value = values.get(period);
        top += value;
        const box = { x: x(period) - width / 2, y: y(top), width, height: y(0) - y(value) };
        return value > 0 && svg("rect", { "data-tone": tone, ...box }, tip(name, period, value));
      });
    }),
  );
}

/** The axes, around what `marks` draws with their scales. Idle periods keep their room. */
function chart(periods, by, most, marks) {
  const element = h(".chart");
  const nameOf = (period) => (by === "month" ? MONTH.format : day)(timeOf(period));
  const tip = (name, period, value) =>
    svg("title", `${name}, ${nameOf(period)}: ${number(value, 1)}`);

  onResize(element, () => {
    const [left, right, top, bottom] = [
      2.75 * rem(),
      element.clientWidth,
      rem() / 2,
      element.clientHeight - 1.5 * rem(),
    ];
    const slots = (period) => (timeOf(period) - timeOf(periods[0])) / PERIOD_MS[by];
    const step = (right - left) / (slots(periods.at(-1)) + 1);
    const tick = roundStep(most / 5);
    const ticks = Array.from({ length: Math.ceil(most / tick) + 1 }, (_, i) => i * tick);
    const x = (period) => left + (slots(period) + 0.5) * step;
    const y = (value) => bottom - (value / ticks.at(-1)) * (bottom - top);

    const grid = ticks.map((value) => [
      svg("path", { d: `M${left} ${y(value)}H${right}` }),
      svg(
        "text",
        { x: left - 8, y: y(value) + 4, "text-anchor": "end" },
        number(value, tick < 0.1 ? 2 : tick < 1 ? 1 : 0),
      ),
    ]);
    let free = 0; // where the next date may stand
    const dates = periods.map((period) => {
      if (x(period) < free || x(period) > right - 2 * rem()) return null;
      free = x(period) + 5.5 * rem();
      return svg(
        "text",
        { x: x(period), y: bottom + 1.25 * rem(), "text-anchor": "middle" },
        nameOf(period),
      );
    });
    fill(element, svg("svg", grid, dates, marks({ x, y, left, right, step, tip })));
  });
  return element;
}
