// A journal's counts in words.

import { PROTOCOLS, counted, number } from "./format.js";

const MOST_NAMES = 6;

/** Pairs of a name and a text. `warnings` are what a user must hear of even if the run went well. */
export function tallies(summary) {
  const protocols = Object.entries(summary.protocols).map(([name, count]) => `${number(count)} ${PROTOCOLS[name]}`);
  const given = (pairs) => pairs.filter(([, text]) => text);
  return {
    counts: given([
      ["Requests", protocols.join(", ") || "none"],
      ["Faults fired", tally(summary.faults)],
      ["Never fired", summary.silent_profiles.join(", ")],
      ["Kept unchecked", tally(summary.stored_unknown)],
      ["Dropped", summary.dropped && `the oldest ${counted(summary.dropped, "exchange")}`],
    ]),
    warnings: given([
      ["Not emulated", tally(summary.not_emulated)],
      ["Hosts refused", tally(summary.refused_hosts)],
    ]),
  };
}

function tally(counts) {
  const named = Object.entries(counts).map(([name, count]) => `${name} (${number(count)})`);
  return (
    named.slice(0, MOST_NAMES).join(", ") + (named.length > MOST_NAMES ? ` and ${named.length - MOST_NAMES} more` : "")
  );
}
