// What lies behind and above the timeline's lanes: times, bands of silence, and a flag for each finding.

import { h } from "./dom.js";
import { duration } from "./format.js";

const LABEL_WIDTH = 56;

export function drawAxis(axis, scale, { start, findings }, showFinding) {
  const at = (x, width) => ({ style: { left: `${x}px`, width: width && `${width}px` } });
  const inSight = (x) => x >= 0 && x <= axis.width;
  const hung = findings.some(({ kind }) => kind === "hang");
  const bands = scale.silences
    .map((silence) => ({ silence, left: Math.max(axis.x(silence.drawn[0]), 0), right: axis.x(silence.drawn[1]) }))
    .map((band) => ({ ...band, width: Math.min(band.right, axis.width) - band.left }))
    .filter(({ width }) => width > 0);
  const flags = new Map(); // findings of the same moment share one
  for (const [place, { time }] of findings.entries()) {
    const x = Math.min(axis.x(time), axis.whole[1] - 10); // a crash is noticed after the last exchange
    if (inSight(x) && !flags.has(Math.round(x / 20))) flags.set(Math.round(x / 20), { x, place });
  }
  const isClear = (x) =>
    x + LABEL_WIDTH < axis.width &&
    bands.every(({ left, right }) => x + LABEL_WIDTH < left || x >= right) &&
    [...flags.values()].every((flag) => flag.x < x - 10 || flag.x > x + LABEL_WIDTH);
  return [
    axis.ticks(start).map(({ time, label }) => h(".tick", at(axis.x(time)), isClear(axis.x(time)) && label)),
    bands.map(({ silence, left, width }) => {
      const took = duration(silence.to - silence.from);
      const title = `Nothing was asked or running for ${took}. This stretch is not to scale.`;
      if (silence.last && hung) {
        const full = [h("strong", `Silent for ${took}`), "No request in flight, and no operation to wait for."];
        const words = width > 200 ? h("p", full) : h("b", `Silent for ${took}`);
        return h(".silence.hang", at(left, width), words);
      }
      return h(
        ".silence",
        at(left, width),
        h("span", { title }, width > 84 ? `${took} quiet` : width > 44 && `+${took}`),
      );
    }),
    [...flags.values()].map(({ x, place }) => {
      // Not a button: the axis is redrawn at each poll, and the keyboard reaches the findings themselves.
      const attributes = { title: findings[place].title, onpointerdown: () => showFinding(place) };
      return h(".flag", at(x), h("span.pin", attributes, place + 1));
    }),
  ];
}
