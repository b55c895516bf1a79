// Derives from a view all that the parts of the page draw from.

import { answerTo } from "./answer.js";
import { findAssets } from "./names.js";
import { overviewPath, overviewScene } from "./overview.js";
import { traceScene } from "./scene.js";
import { pathTo } from "./trace.js";
import { depthLimit, parseView } from "./view.js";
/** @import { Answer } from "./answer.js" */
/** @import { Asset } from "./asset.js" */
/** @import { Flow, Model } from "./model.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Trace } from "./trace.js" */
/** @import { View } from "./view.js" */

const MOST_TABLES_AT_A_GLANCE = 25;

/** @typedef {(change: Partial<View>) => void} Update changes the view and draws the page again */
/** @typedef {{ text: string, choices?: Asset[] }} Problem what is wrong with the address */

/**
 * @typedef {object} State
 * @property {Model} model
 * @property {View} view
 * @property {Update} update
 * @property {Problem[]} problems
 * @property {string} tab
 * @property {Asset | undefined} root
 * @property {Asset | undefined} selected
 * @property {Answer | undefined} answer there is one for each root
 * @property {Trace[] | undefined} traces what the scene and the path are taken from
 * @property {Scene | undefined} scene there is none for an overview that is too large to draw
 * @property {Set<Flow | Asset>} path what is highlighted
 */

/**
 * @param {Model} model
 * @param {string} link
 * @param {Update} update
 * @param {State | undefined} previous
 * @returns {State}
 */
export function deriveState(model, link, update, previous) {
  const parsed = parseView(link);
  const { view } = parsed;
  /** @type {Problem[]} */
  const problems = parsed.problems.map((text) => ({ text }));
  const [root, selected] = [view.root, view.selected].map((name) => {
    const found = findAssets(model, name);
    if (found.length > 1) problems.push({ text: `${name} could be any of these:`, choices: found });
    if (found.length === 0 && name) problems.push({ text: `This page has no table or column named ${name}.` });
    return found.length === 1 ? found[0] : undefined;
  });

  const answer = root && answerTo(root, view, previous?.answer);
  const traces = answer && tracesToDraw(answer, view, selected);
  const scene = traces ? traceScene(traces, view, selected) : overviewScene(model);
  const path = traces ? pathTo(traces, selected) : overviewPath(scene, selected);

  const suitsGraph = root || (scene && (model.change || scene.tables.size <= MOST_TABLES_AT_A_GLANCE));
  const isOffered = { graph: scene, list: true, sql: model.hasSQL && (root || selected) }[view.tab];
  const tab = isOffered ? view.tab : suitsGraph ? "graph" : "list";
  if (view.tab === "sql" && !model.hasSQL) problems.push({ text: "This page was written without SQL." });
  return { model, view, update, problems, tab, root, selected, answer, traces, scene, path };
}

/**
 * Traces one step further than the graph may show, for the counts of what it leaves out. To any depth, a trace
 * may take seconds in a large project, so that is only for a selection that lies further still.
 * @param {Answer} answer
 * @param {View} view
 * @param {Asset | undefined} selected
 */
function tracesToDraw({ root, sides }, view, selected) {
  const near = sides.map(({ upTo }) => upTo(depthLimit(view) + view.expanded.length + 1));
  const isNear = !selected || selected.holds(root) || near.some((trace) => trace.partsOf(selected).length > 0);
  return isNear ? near : sides.map(({ upTo }) => upTo(Infinity));
}
