// The side panel for one asset.

import { traceOptions } from "./answer.js";
import { isTable, leavesOf } from "./asset.js";
import { markOf } from "./badges.js";
import { html, icon } from "./dom.js";
import { findingSection, lostTagSection } from "./findings.js";
import { flowLabel } from "./flows.js";
import { census, counted, kindOf, nounOf, shortName } from "./format.js";
import { gapSections } from "./gaps.js";
import { assetName, findAssets } from "./names.js";
import { conditionSection, recipeSections } from "./recipe.js";
import { changeSection } from "./review.js";
import { assertionsOf, runAlerts, runEntry, runSection } from "./runs.js";
import { environmentFacts } from "./summary.js";
import { DIRECTIONS, Trace } from "./trace.js";
import { viewLink, withRoot } from "./view.js";
import { assetLink, callout, factList, figureRow, kindIcon, listSection, section, wrappable } from "./widgets.js";
/** @import { Side } from "./answer.js" */
/** @import { Asset, Table } from "./asset.js" */
/** @import { Action, Direction } from "./model.js" */
/** @import { State } from "./state.js" */

/**
 * @param {State} state
 * @param {Asset} asset
 */
export function detailsPanel(state, asset) {
  const { table } = asset;
  const onTheWay = (asset === state.root && state.answer?.gaps) || [];
  const gaps = gapSections(state, [...new Set([...onTheWay, ...table.writers.flatMap((action) => action.gaps)])]);
  const fields = isTable(asset) ? "Columns" : "Fields";

  return [
    detailsHeader(state, asset),
    changeSection(state, asset),
    routeSection(state, asset),
    gaps.hiding,
    lostTagSection(state, asset),
    !isTable(asset) && recipeSections(state, asset),
    findingSection(state, asset),
    DIRECTIONS.map((direction) => neighbourSection(state, asset, direction)),
    conditionSection(state, asset),
    runSection(table),
    listSection(fields, asset.children, (column) => columnEntry(state, column), { open: !isTable(asset) }),
    isTable(asset) && actionSections(state, asset),
    gaps.expected,
  ];
}

/**
 * @param {State} state
 * @param {Asset} asset
 */
function detailsHeader(state, asset) {
  const { view, update, root, answer } = state;
  const { table } = asset;
  const action = table.mainWriter;
  const type = !isTable(asset) && asset.type && ` · ${asset.type}`;
  const explore = () => update(withRoot(view, assetName(asset)));
  const sql = viewLink({ ...view, tab: "sql", action: "", at: "" });
  return html(
    "header",
    {},
    !root && html("a", { class: "more back", href: viewLink({ ...view, selected: "", tab: "" }) }, "← Overview"),
    html("p", { class: "eyebrow" }, kindIcon(asset), kindOf(asset).label, type, action?.disabled && " (disabled)"),
    html("h2", {}, shortName(asset)),
    html("p", { class: "full-name" }, wrappable(assetName(asset))),
    description(state, asset),
    runAlerts(state, table),
    isTable(asset) && markOf(table) !== "removed" && schemaAlert(table),
    asset === root && answer && figureRow(answer.sides.map((side) => reach(side, view.depth))),
    html(
      "p",
      { class: "buttons" },
      asset !== root && html("button", { class: "primary", click: explore }, icon("target"), "Explore from here"),
      state.tab !== "sql" &&
        table.writers.some((writer) => writer.sql.length > 0) &&
        html("a", { class: "primary", id: "show-sql", href: sql }, icon("code"), "Show SQL"),
    ),
    factList(isTable(asset) ? tableFacts(table) : { Table: assetLink(view, table), "Policy tag": tagList(asset) }),
  );
}

/** @param {Table} table */
function tableFacts(table) {
  const action = table.mainWriter;
  return {
    File: action?.file && wrappable(action.file),
    Location: table.model.notesOf("locations", table).join(),
    ...(action && environmentFacts(action.environment)),
  };
}

/** @param {Asset} asset */
function tagList(asset) {
  const tags = asset.model.notesOf("tags", asset);
  return tags.length > 0 && tags.map((tag) => html("p", { class: "tag" }, wrappable(tag)));
}

/**
 * @param {State} state
 * @param {Asset} asset
 */
function description({ model, view }, asset) {
  const origins = model.notesOf("inherited", asset).map((name) => {
    const [origin] = findAssets(model, name);
    const link = origin && html("a", { class: "more", href: viewLink(withRoot(view, name)), title: name });
    link?.append(`${origin.table.name}:${origin.path}`);
    return html("p", { class: "remark inherited" }, "Inherited from ", link ?? name);
  });
  return asset.description && html("div", {}, html("p", { class: "description" }, asset.description), origins);
}

/**
 * Counts what the list has for one direction.
 * @param {Side} side
 * @param {string} depth
 */
function reach({ trace, gaps, hints, goesOn }, depth) {
  const noun = isTable(trace.start) ? "table" : "column";
  const counts = census(trace.assets().keys());
  const others = counts.filter(([, each]) => each !== noun);
  return {
    n: counts.find(([, each]) => each === noun)?.[0] ?? 0,
    noun,
    rest: trace.direction,
    unsure: gaps.length > 0,
    remarks: [
      others.length > 0 && `and ${counted(others)}`,
      goesOn && `more past depth ${depth}`,
      hints.some(({ offer }) => offer) && "more with other filters",
    ],
  };
}

/** @param {Table} table */
function schemaAlert({ unreadable, open, stored }) {
  const text = unreadable ? "Its metadata could not be read." : "Its schema is not fully known.";
  return stored && (unreadable || open) && callout("warning", `${text} It may have more columns than are shown.`);
}

/**
 * Lists a shortest path between the root and the asset, in the order that data flows.
 * @param {State} state
 * @param {Asset} asset
 */
function routeSection({ view, root, traces }, asset) {
  if (root && asset.holds(root)) return undefined;
  const routes = traces?.map((trace) => trace.routeTo(asset).filter(({ kind }) => kind !== "WITHIN"));
  const route = routes?.find((steps) => steps.length > 0);
  if (!route) return undefined;
  const upstream = route[0].direction === "upstream";
  const steps = upstream ? route.toReversed() : route;
  const stops = [
    assetLink(view, upstream ? steps[0].far : steps[0].near),
    ...steps.map((step) => assetLink(view, upstream ? step.near : step.far, flowLabel(step))),
  ];
  const items = stops.map((stop) => html("li", {}, stop));
  return section("Shortest path", html("ol", { class: "items route" }, items));
}

/**
 * @param {State} state
 * @param {Asset} asset
 * @param {Direction} direction
 */
function neighbourSection({ view }, asset, direction) {
  const steps = new Trace(asset, traceOptions(view, direction, 1)).links();
  const neighbours = [...Map.groupBy(steps, ({ far }) => far)];
  // A table's assertions have their own section.
  const listed = neighbours.filter(([far]) => !isTable(asset) || nounOf(far) !== "assertion");
  return listSection(direction === "upstream" ? "Comes from" : "Goes to", listed, ([neighbour, all]) =>
    assetLink(view, neighbour, [...new Set(all.map(flowLabel))].filter(Boolean).join(", ")),
  );
}

/**
 * @param {State} state
 * @param {Asset} column
 */
function columnEntry({ model, view }, column) {
  const remark = column.description && html("p", { class: "remark" }, column.description);
  const isTagged = leavesOf(column).some((leaf) => model.notesOf("tags", leaf).length > 0);
  return html("div", { class: "entry own" }, assetLink(view, column, [isTagged && "tagged · ", column.type]), remark);
}

/**
 * @param {State} state
 * @param {Table} table
 */
function actionSections(state, table) {
  const { view } = state;
  const { writers, readers, mainWriter, stored } = table;
  /** @param {Table} each */
  const isRoutine = (each) => kindOf(each).icon === "function";
  /** @param {Table} each */
  const link = (each) => assetLink(view, each);
  /** @param {Action} action */
  const entry = ({ asset, runs }) => html("div", { class: "entry" }, link(asset), runs[0] && runEntry(runs[0]));
  const others = writers.filter((action) => action !== mainWriter && action.kind !== "declaration");
  return [
    listSection("Assertions", assertionsOf(table), entry),
    listSection("Functions", [...new Set(writers.flatMap(({ reads }) => reads))].filter(isRoutine), link),
    isRoutine(table) && listSection("Used by", readers, entry),
    !stored && listSection("Writes", mainWriter?.writes ?? [], link),
    listSection("Also written by", others, entry),
  ];
}
