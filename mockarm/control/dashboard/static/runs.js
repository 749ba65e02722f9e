// What a report says of its runs, beyond their journals.

import { h } from "./dom.js";
import { capitalised, moment } from "./format.js";
import { tallies } from "./summary.js";
import { badge, button, facts, prose, section } from "./widgets.js";

const ORDER = ["bad", "good", "neutral"];

/** What goes with the findings. */
export function drawCause(run, { explanation }) {
  const isExplained = run.outcome === "reproduced" && explanation;
  return {
    said: run.evidence.length > 0 && h(".said", section("The client said", h("pre", run.evidence.join("\n")))),
    why: isExplained && h(".why.card", section("Why it happens", h("p", prose(explanation)))),
  };
}

export function drawDetails(run, summary, report) {
  const { counts, warnings } = summary ? tallies(summary) : { counts: [], warnings: [] };
  const outcome = capitalised([run.outcome, run.reason].filter(Boolean).join(": "));
  return h(
    ".details.card",
    section("Summary", facts([["Outcome", prose(outcome)], ...counts, ...warnings, ["Made", moment(report.made)]])),
    run.steps.length > 0 &&
      section(
        "Steps",
        h(
          "ol",
          run.steps.map((step) => h("li", step)),
        ),
      ),
    run.output && section("The end of the output", h("pre", run.output.trim())),
  );
}

/** Those that went badly come first. */
export function drawRuns(runs, show) {
  const row = ([place, { name, tone, outcome, reason, steps }]) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        button(name, () => show(place), { class: "link" }),
      ),
      h("td", badge(tone, outcome)),
      h(
        "td",
        h(".clamped", { title: reason }, prose(reason)),
        steps.length > 0 && h("p.quiet.clamped", steps.join(" · ")),
      ),
    );
  const ordered = [...runs.entries()].sort(([, one], [, other]) => ORDER.indexOf(one.tone) - ORDER.indexOf(other.tone));
  const heading = h(
    "tr",
    ["Run", "Outcome", "Detail"].map((name) => h("th", { scope: "col" }, name)),
  );
  return h(".runs.card", h("table", h("thead", heading), h("tbody", ordered.map(row))));
}
