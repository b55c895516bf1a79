// Every table by dataset: the first view of a project too large to draw whole.

import { tableMark } from "./badges.js";
import { byId, fill, html } from "./dom.js";
import { compareText, count } from "./format.js";
import { assetLink, shortList } from "./widgets.js";
/** @import { Table } from "./asset.js" */
/** @import { State } from "./state.js" */

const DATASETS_AT_FIRST = 48;

/** @param {State} state */
export function drawCatalog(state) {
  const groups = [...Map.groupBy(state.model.tables, ({ project, dataset }) => `${dataset} ${project}`)];
  const datasets = groups.sort(([a, inA], [b, inB]) => inB.length - inA.length || compareText(a, b));
  const boxes = shortList(datasets, ([, tables]) => datasetBox(state, tables), DATASETS_AT_FIRST);
  fill(byId("catalog"), datasets.length > 0 ? boxes : html("p", { class: "nothing" }, "This project has no tables."));
}

/**
 * @param {State} state
 * @param {Table[]} tables
 */
function datasetBox({ view }, tables) {
  const [{ project, dataset }] = tables;
  /** @param {Table} table */
  const weight = (table) => (tableMark(table) ? Infinity : table.degree.upstream + table.degree.downstream);
  tables.sort((a, b) => weight(b) - weight(a) || compareText(a.name, b.name));
  return html(
    "section",
    { class: "dataset" },
    html("h2", {}, dataset || "No dataset"),
    html("p", {}, `${project} · ${count(tables.length, "table")}`),
    shortList(tables, (table) => assetLink(view, table, tableMark(table) ?? neighbourNote(table))),
  );
}

/** @param {Table} table */
function neighbourNote({ degree: { upstream, downstream } }) {
  return [upstream && `${upstream} in`, downstream && `${downstream} out`].filter(Boolean).join(" · ");
}
