// The emulator's clock, and skipping ahead.

import { h } from "./dom.js";
import { duration, moment } from "./format.js";

export class Clock {
  #time = h("strong");
  #ahead = h("span.quiet");

  constructor(send) {
    const by = h("input", { value: "60s", size: 6, required: true, "aria-label": "Time to skip" });
    const refusal = h("div");
    const onsubmit = (event) => {
      event.preventDefault();
      send("clock/advance", { by: by.value }, refusal);
    };
    const form = h(
      "form.group",
      { onsubmit },
      by,
      h("button", { title: "Operations end and tokens expire" }, "Skip ahead"),
    );
    this.element = h(".stack", h(".spread", h("p.time", this.#time, this.#ahead), form), refusal);
  }

  show({ now, skipped }) {
    this.#time.textContent = moment(now);
    this.#ahead.textContent = skipped ? `${duration(skipped)} ahead of real time` : "Real time";
  }
}
