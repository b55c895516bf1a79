// What the graph draws when there is no root: the whole project, or all that a change touches.

import { isTable, tablesOf } from "./asset.js";
import { flowClass } from "./flows.js";
import { addTo } from "./records.js";
import { MOST_TABLES_DRAWN_WHOLE, sceneTable } from "./scene.js";
/** @import { Asset } from "./asset.js" */
/** @import { Flow, Model } from "./model.js" */
/** @import { Scene } from "./scene.js" */

/**
 * Returns nothing if there is too much to draw.
 * @param {Model} model
 */
export function overviewScene(model) {
  const marked = [...model.marks.keys()];
  const tables =
    marked.length > 0
      ? tablesOf(marked)
      : new Set(model.tables.filter(({ degree }) => degree.upstream + degree.downstream > 0));
  if (tables.size === 0 || tables.size > MOST_TABLES_DRAWN_WHOLE) return undefined;

  /** @type {Scene} */
  const scene = { tables: new Map(), links: new Set() };
  for (const asset of [...tables, ...marked]) sceneTable(scene, asset.table).traced.add(asset);
  const joined = new Set();
  for (const column of marked.filter((asset) => !isTable(asset))) {
    for (const link of column.links("upstream").filter(({ from }) => model.marks.has(from))) {
      scene.links.add(link);
      joined.add(`${link.from.table.id} ${link.to.table.id}`);
    }
  }
  for (const table of tables) {
    for (const link of table.links("downstream")) {
      const isDrawn = flowClass(link) === "table" || (marked.length > 0 && link.kind === "CHECK");
      if (isDrawn && tables.has(link.to.table) && !joined.has(`${table.id} ${link.to.id}`)) scene.links.add(link);
    }
  }
  return scene;
}

/**
 * Returns all in the scene that leads to an asset or from it.
 * @param {Scene | undefined} scene
 * @param {Asset | undefined} asset
 */
export function overviewPath(scene, asset) {
  /** @type {Set<Flow | Asset>} */
  const path = new Set();
  if (!scene || !asset) return path;
  /** @param {Asset} end */
  const unit = (end) => (isTable(asset) ? end.table : end);
  for (const [near, far] of /** @type {const} */ ([
    ["from", "to"],
    ["to", "from"],
  ])) {
    /** @type {Map<Asset, Flow[]>} */
    const onward = new Map();
    for (const link of scene.links) addTo(onward, unit(link[near]), link);
    const passed = new Set([asset]);
    for (const here of passed) {
      for (const link of onward.get(here) ?? []) {
        passed.add(unit(link[far]));
        path.add(link).add(link.from).add(link.to);
      }
    }
  }
  return path.add(asset);
}
