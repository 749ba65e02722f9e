// Time along the timeline. Requests take milliseconds and silences take seconds, so a silence is folded to a band.

const SHORTEST_SILENCE = 0.4;
const SHORTEST_LAST_SILENCE = 3;
const MOST_FOLDS = 40;
const STEPS = [1, 2, 5];
const TICK_SPACING = 84;
const LEFT_PADDING = 10;

export class Scale {
  /** `{from, to, last}` for each folded silence. */
  silences;
  #times;
  #places;

  /** `spans` have `started` and perhaps `ended`. A silence at the end is drawn wide if it is `telling`. */
  constructor(spans, now, telling) {
    const { from, to, gaps } = survey(spans, now);
    const longest = gaps.sort((one, other) => length(other) - length(one)).slice(0, MOST_FOLDS);
    const busy = Math.max(to - from - longest.reduce((sum, gap) => sum + length(gap), 0), 0.005);
    const fold = (busy * 0.5) / Math.max(longest.length, 6);
    this.silences = longest.filter((gap) => length(gap) > 2 * fold).sort((one, other) => one.from - other.from);
    if (now - to > (telling ? SHORTEST_SILENCE : SHORTEST_LAST_SILENCE))
      this.silences.push({ from: to, to: now, last: true });
    // Corners of the broken line from time to place. Each has a margin, to keep marks off the bands and the edges.
    const margin = Math.min(busy * 0.015, SHORTEST_SILENCE / 4);
    this.#times = [from - margin];
    this.#places = [0];
    const extend = (time, width = time - this.#times.at(-1)) => {
      this.#places.push(this.#places.at(-1) + width);
      this.#times.push(time);
    };
    for (const silence of this.silences) {
      silence.drawn = [silence.from + margin, silence.to - (silence.last ? 0 : margin)];
      extend(silence.drawn[0]);
      extend(silence.drawn[1], silence.last ? this.#places.at(-1) * (telling ? 0.55 : 0.12) : fold);
    }
    if (!this.silences.at(-1)?.last) extend(Math.max(to + margin * 3, from + busy));
  }

  /** A `[from, to]` range, or the whole, spread over so many pixels. */
  across(width, range) {
    const place = (time) => interpolate(this.#times, this.#places, time);
    const ends = [(-this.#places.at(-1) * LEFT_PADDING) / width, this.#places.at(-1)];
    const [left, right] = range?.map(place) ?? ends;
    const perSecond = width / (right - left);
    const x = (time) => (place(time) - left) * perSecond;
    const time = (pixel) => interpolate(this.#places, this.#times, left + pixel / perSecond);
    const [from, to, whole] = [time(0), time(width), ends.map((end) => (end - left) * perSecond)];
    return { width, from, to, x, time, whole, ticks: (zero) => this.#ticks(zero, from, to, perSecond) };
  }

  /** Round times since `zero`, outside the silences. */
  #ticks(zero, from, to, perSecond) {
    const least = TICK_SPACING / perSecond;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * (STEPS.find((factor) => factor * power >= least) ?? 10);
    const digits = Math.max(-Math.floor(Math.log10(step) + 1e-9), 0);
    const ticks = [];
    for (let corner = 0; corner + 1 < this.#times.length; corner += 2) {
      const end = Math.min(this.#times[corner + 1], to) - zero;
      const first = Math.max(Math.ceil((Math.max(this.#times[corner], from) - zero) / step), 0);
      for (let count = first; count * step <= end; count++) {
        ticks.push({ time: zero + count * step, label: `${(count * step).toFixed(digits)} s` });
      }
    }
    return ticks;
  }
}

const length = (gap) => gap.to - gap.from;

function survey(spans, now) {
  const ordered = spans.toSorted((one, other) => one.started - other.started);
  const gaps = [];
  let to = ordered[0].started;
  for (const { started, ended } of ordered) {
    if (started - to > SHORTEST_SILENCE) gaps.push({ from: to, to: started });
    to = Math.max(to, ended ?? now);
  }
  return { from: ordered[0].started, to, gaps };
}

function interpolate(inputs, outputs, value) {
  let at = 1;
  while (at < inputs.length - 1 && inputs[at] < value) at++;
  const share = (value - inputs[at - 1]) / (inputs[at] - inputs[at - 1]);
  return outputs[at - 1] + share * (outputs[at] - outputs[at - 1]);
}
