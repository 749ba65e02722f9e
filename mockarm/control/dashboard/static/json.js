// JSON for reading.

import { h } from "./dom.js";

const LONGEST_COLOURED = 100_000;
const STRING = /("(?:[^"\\]|\\.)*":?)/;

/** `undefined` for what is not JSON. */
export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function drawJson(value) {
  const text = JSON.stringify(value, null, 2);
  if (text.length > LONGEST_COLOURED) return h("pre", text);
  const coloured = (part) => h(part.endsWith(":") ? "span.key" : "span.string", part);
  return h(
    "pre",
    text.split(STRING).map((part, place) => (place % 2 ? coloured(part) : part)),
  );
}
