// Choosing the stretch of time that the timeline shows: by buttons, keys, the wheel, or dragging across it.

import { h } from "./dom.js";
import { button } from "./widgets.js";

const SHORTEST_RANGE = 0.001;
const LEAST_DRAG = 6;

export class Zoom {
  /** `[from, to]`, or nothing for the whole run. */
  range;
  brush = h(".brush", { hidden: true });
  #axis;
  #changed;
  #fit = button("Fit", () => this.#set(), { title: "Show the whole run (0)", disabled: true });
  controls = h(
    ".group",
    button("−", () => this.#scale(2), { "aria-label": "Zoom out", title: "Zoom out (−)" }),
    button("+", () => this.#scale(0.5), { "aria-label": "Zoom in", title: "Zoom in (+), or drag across the lanes" }),
    this.#fit,
  );

  /** `axis()` gives the present one, and `pixel(event)` a pointer's place on it. */
  constructor(surface, axis, pixel, changed) {
    this.#axis = axis;
    this.#changed = changed;
    surface.addEventListener("pointerdown", (event) => this.#drag(event, pixel));
    surface.addEventListener("wheel", (event) => this.#wheel(event, pixel(event)), { passive: false });
  }

  /** Whether the key was one of its own. */
  press(key, time) {
    const factor = { "+": 0.5, "=": 0.5, "-": 2, 0: Infinity }[key];
    if (factor) this.#scale(factor, time && this.#axis().x(time));
    return Boolean(factor);
  }

  bringIntoSight(time) {
    const { x, width } = this.#axis();
    if (x(time) < 0 || x(time) > width) this.#pan(x(time) - width / 2);
  }

  #scale(factor, centre = this.#axis().width / 2) {
    if (factor === Infinity) this.#set();
    else this.#between(centre - centre * factor, centre + (this.#axis().width - centre) * factor);
  }

  #pan(pixels) {
    const { whole, width } = this.#axis();
    const by = Math.min(Math.max(pixels, whole[0]), whole[1] - width);
    this.#between(by, by + width);
  }

  #between(left, right) {
    const { whole, time } = this.#axis();
    const range = [time(Math.max(left, whole[0])), time(Math.min(right, whole[1]))];
    if (left <= whole[0] + 1 && right >= whole[1] - 1) this.#set();
    else if (range[1] - range[0] >= SHORTEST_RANGE) this.#set(range);
  }

  #set(range) {
    this.range = range;
    this.#fit.disabled = !range;
    this.#changed();
  }

  #wheel(event, pixel) {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey) this.#scale(Math.exp(event.deltaY / 200), Math.max(pixel, 0));
    else if (sideways && this.range) this.#pan(event.deltaX || event.deltaY);
    else return;
    event.preventDefault();
  }

  #drag(down, pixel) {
    const start = pixel(down);
    if (down.button || down.pointerType === "touch" || start < 0 || start > this.#axis().width) return;
    const dragging = new AbortController();
    const options = { signal: dragging.signal };
    const span = (event) => [Math.min(start, pixel(event)), Math.max(start, pixel(event))];
    const move = (event) => {
      const [left, right] = span(event);
      this.brush.hidden = right - left < LEAST_DRAG;
      Object.assign(this.brush.style, { left: `${left}px`, width: `${right - left}px` });
    };
    const release = (event) => {
      dragging.abort();
      if (this.brush.hidden) return;
      this.brush.hidden = true;
      this.#between(...span(event));
      // The click that ends a drag chooses nothing.
      addEventListener("click", (click) => click.stopPropagation(), { capture: true, signal: AbortSignal.timeout(0) });
    };
    addEventListener("pointermove", move, options);
    addEventListener("pointerup", release, options);
  }
}
