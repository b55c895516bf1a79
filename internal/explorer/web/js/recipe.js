// How a column is made: its ultimate sources, and each step from them with its file and line.

import { leavesOf } from "./asset.js";
import { html } from "./dom.js";
import { gapsOnTheWay } from "./doubts.js";
import { placeName, shortPlaceName } from "./format.js";
import { highlighted } from "./highlight.js";
import { Trace } from "./trace.js";
import { viewLink } from "./view.js";
import { assetLink, callout, listSection, section, shortList, wrappable } from "./widgets.js";
/** @import { Asset } from "./asset.js" */
/** @import { Action, Calculation } from "./model.js" */
/** @import { State } from "./state.js" */

/** @type {Record<string, string | undefined>} */
const KINDS = {
  intermediate: "as",
  array: "unnested as",
  variable: "variable",
  argument: "argument",
  function: "function",
  value: "only where",
  filter: "filter",
  join: "join",
};

/**
 * Follows a value upstream, whatever the view's filters. The columns on the way come nearest first.
 * @param {Asset} column
 */
export function recipeOf(column) {
  const trace = new Trace(column, { direction: "upstream", depth: Infinity, valuesOnly: true });
  const passed = [...new Set([...leavesOf(column), ...trace.steps.flatMap(({ near, far }) => [near, far])])];
  const columns = passed.filter((asset) => asset.children.length === 0 || asset.links("upstream").length > 0);
  return {
    trace,
    made: columns.filter((asset) => makersOf(asset).length > 0),
    sources: columns.filter((asset) => !column.holds(asset) && isSource(asset)),
  };
}

/**
 * Tells whether a column's table gets rows from outside the project.
 * @param {Asset} column
 */
function isSource({ table }) {
  const writer = table.mainWriter;
  const isDeclared = table.writers.some(({ kind }) => kind === "declaration");
  return writer ? writer.disabled || (isDeclared && writer.asset !== table) || writer.kind === "declaration" : true;
}

/**
 * Returns the actions that write a column.
 * @param {Asset} column
 */
function makersOf(column) {
  const { table } = column;
  const named = [...column.links("upstream"), ...column.model.calculationsOf(column)].map(({ action }) => action);
  return table.writers.filter(
    (action) => action.writes.includes(table) && (action.asset === table || named.includes(action)),
  );
}

/**
 * @param {State} state
 * @param {Asset} column
 */
export function recipeSections(state, column) {
  const { trace, made, sources } = recipeOf(column);
  if (made.length === 0) return undefined;
  const unsure = gapsOnTheWay(trace).length > 0;
  const none = html("p", { class: "remark" }, "No source column gives its value. It is a constant or a count of rows.");
  return [
    section(
      "Ultimate sources",
      [
        unsure && callout("warning", "Some of its sources are not known. The gaps say why."),
        sources.length > 0 ? shortList(sources, (source) => assetLink(state.view, source)) : !unsure && none,
      ],
      { count: unsure ? undefined : sources.length },
    ),
    section(
      "How it is made",
      shortList(made, (each) => stage(state, each)),
    ),
  ];
}

/**
 * Shows how the actions that write one column make it from those that they read.
 * @param {State} state
 * @param {Asset} column
 */
function stage(state, column) {
  const links = [];
  // A record with no known schema flows whole.
  for (let part = column; part.parent; part = part.parent) links.push(...part.links("upstream"));
  const flows = links.filter(({ kind }) => kind === "EXACT_COPY" || kind === "OTHER");
  const isCopy = flows.length > 0 && flows.every(({ kind }) => kind === "EXACT_COPY");
  // The expression of a copy is a name or a star, which would only push those that matter out of sight.
  const calculations = state.model
    .calculationsOf(column)
    .map((each) => (isCopy && each.kind === "column" ? { ...each, sql: "" } : each));
  return html(
    "div",
    { class: "stage" },
    assetLink(state.view, column, isCopy && "copy"),
    calculations.length > 0 ? calculations.map((each) => calculation(state, each)) : makersOf(column).map(fileAlone),
  );
}

/** @param {Action} action */
function fileAlone({ file }) {
  return html("div", { class: "step" }, html("p", { class: "where" }, wrappable(file)));
}

/**
 * @param {State} state
 * @param {Calculation} step
 */
function calculation({ view }, { kind, name, place, sql, range }) {
  const href =
    range && viewLink({ ...view, tab: "sql", action: range.action.asset.fullName, at: `${range.part}:${range.start}` });
  return html(
    "div",
    { class: "step" },
    KINDS[kind] && html("p", { class: "what" }, KINDS[kind], " ", name && html("code", {}, name)),
    sql && html("code", { class: "expression" }, highlighted(sql)),
    html(href ? "a" : "p", { class: "where", href, title: placeName(place), "data-key": href }, shortPlaceName(place)),
  );
}

/**
 * Lists the filters and joins that decide a table's rows. A page without SQL has none.
 * @param {State} state
 * @param {Asset} asset
 */
export function conditionSection(state, { table, path }) {
  const conditions = state.model.calculationsOf(table);
  return listSection("Filters and joins", conditions, (each) => calculation(state, each), { open: !path });
}
