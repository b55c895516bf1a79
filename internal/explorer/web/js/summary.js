// The side panel when no asset is chosen: what the project holds, what needs attention, and where to start.

import { html } from "./dom.js";
import { ruleSections } from "./findings.js";
import { count, utcTime } from "./format.js";
import { gapSections } from "./gaps.js";
import { reviewPanel } from "./review.js";
import { isFailing } from "./runs.js";
import { assetLink, factList, figureRow, listSection, wrappable } from "./widgets.js";
/** @import { Environment } from "./model.js" */
/** @import { State } from "./state.js" */

const MOST_READ_SHOWN = 5;

/** @param {State} state */
export function summaryPanel(state) {
  const { model, view } = state;
  const gaps = gapSections(state, model.gaps);
  if (model.change) return [reviewPanel(state, model.change), gaps.hiding];

  const mostRead = model.tables
    .filter(({ degree }) => degree.downstream > 0)
    .sort((a, b) => b.degree.downstream - a.degree.downstream)
    .slice(0, MOST_READ_SHOWN);
  const named = model.environments.filter(({ name, repository }) => name || repository);
  const rules = ruleSections(state);
  return [
    html(
      "header",
      {},
      html("h2", {}, "Overview"),
      html("p", { class: "remark" }, "Search for a column, or double-click a table, to see where its data goes."),
      figureRow([
        { n: model.tables.length, noun: "table" },
        { n: model.assets.parent.length - model.objects.size, noun: "column" },
        { n: model.flowCounts.tables, noun: "table flow" },
        { n: model.flowCounts.columns, noun: "column flow" },
      ]),
      model.environments.length === 1 && factList(environmentFacts(model.environments[0])),
    ),
    listSection("Failing", model.actions.filter(isFailing), ({ asset }) => assetLink(view, asset), { tone: "error" }),
    gaps.hiding,
    listSection("Most read", mostRead, (table) => assetLink(view, table, count(table.degree.downstream, "reader"))),
    rules.length > 0 && html("h3", {}, "Lint findings"),
    rules,
    named.length > 1 && listSection("Environments", named, (each) => factList(environmentFacts(each)), { open: false }),
    gaps.expected,
  ];
}

/** @param {Environment} environment */
export function environmentFacts({ name, repository, commit, created }) {
  return {
    Repository: !name && repository,
    Environment: name && wrappable(name),
    Commit: commit?.slice(0, 12),
    Compiled: created && utcTime(new Date(created)),
  };
}
