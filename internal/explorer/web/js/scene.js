// Chooses the part of a trace that the graph draws: as much as stays readable, and what the user asked for.

import { leavesOf } from "./asset.js";
import { depthLimit } from "./view.js";
/** @import { Asset, Table } from "./asset.js" */
/** @import { Direction, Flow } from "./model.js" */
/** @import { Step, Trace } from "./trace.js" */
/** @import { View } from "./view.js" */

const TABLES_PER_LEVEL = 10;
const TABLES_PER_SIDE = 40;
const TABLES_PER_EXPANSION = 10;
export const MOST_TABLES_DRAWN_WHOLE = 200;

/**
 * @typedef {object} SceneTable
 * @property {Set<Asset>} traced the table itself, or those of its columns that the trace passes
 * @property {Record<Direction, number>} hidden how many neighbouring tables are left to reveal
 * @typedef {{ tables: Map<Table, SceneTable>, links: Set<Flow> }} Scene
 */

/**
 * @param {Trace[]} traces
 * @param {View} view
 * @param {Asset | undefined} selected is always drawn, with a route to it
 */
export function traceScene(traces, view, selected) {
  /** @type {Scene} */
  const scene = { tables: new Map(), links: new Set() };
  for (const trace of traces) {
    const growth = new Growth(trace);
    if (view.whole) growth.spread(depthLimit(view), Infinity, MOST_TABLES_DRAWN_WHOLE);
    else growth.spread(depthLimit(view), TABLES_PER_LEVEL, TABLES_PER_SIDE);
    for (const key of view.expanded) {
      const table = [...growth.shown.keys()].find((shown) => expansionKey(trace.direction, shown) === key);
      if (table) growth.reveal(growth.shown.get(table) ?? [], TABLES_PER_EXPANSION);
    }
    if (selected && !trace.partsOf(selected).some((part) => growth.has(part))) {
      for (const { far } of trace.routeTo(selected)) growth.add(far);
    }
    growth.addTo(scene);
  }
  return scene;
}

/**
 * @param {Direction} direction
 * @param {Table} table
 */
export function expansionKey(direction, table) {
  return `${direction}:${table.fullName}`;
}

/**
 * @param {Scene} scene
 * @param {Table} table
 */
export function sceneTable({ tables }, table) {
  const entry = tables.get(table) ?? { traced: new Set(), hidden: { upstream: 0, downstream: 0 } };
  tables.set(table, entry);
  return entry;
}

/** The assets of one trace that are drawn so far. Limits count tables, as each table is one card. */
class Growth {
  /** @type {Map<Table, Set<Asset>>} */
  shown = new Map();

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.starts = this.add(trace.start);
  }

  /**
   * Shows an asset with what lies within it, and returns those that are new.
   * @param {Asset} asset
   * @returns {Asset[]}
   */
  add(asset) {
    if (this.has(asset)) return [];
    this.shown.set(asset.table, (this.shown.get(asset.table) ?? new Set()).add(asset));
    const within = this.trace.stepsFrom(asset).filter(({ kind }) => kind === "WITHIN");
    return [asset, ...within.flatMap(({ far }) => this.add(far))];
  }

  /** @param {Asset} asset */
  has(asset) {
    return this.shown.get(asset.table)?.has(asset) ?? false;
  }

  /**
   * @param {Iterable<Asset>} assets
   * @returns {Step[]}
   */
  stepsFrom(assets) {
    return [...assets].flatMap((asset) => this.trace.stepsFrom(asset)).filter(({ kind }) => kind !== "WITHIN");
  }

  /**
   * Shows the neighbours of some assets, within so many new tables, and returns those that are new.
   * @param {Iterable<Asset>} assets
   * @param {number} room
   */
  reveal(assets, room) {
    const limit = this.shown.size + room;
    const revealed = [];
    for (const { far } of this.stepsFrom(assets)) {
      if (this.has(far) || (this.shown.size >= limit && !this.shown.has(far.table))) continue;
      revealed.push(...this.add(far));
    }
    return revealed;
  }

  /**
   * Grows level by level. The tables of a level take turns, so that one hub cannot crowd out the rest.
   * @param {number} depth
   * @param {number} perLevel
   * @param {number} inAll
   */
  spread(depth, perLevel, inAll) {
    let frontier = this.starts;
    for (let level = 0; level < depth && frontier.length > 0; level++) {
      const limit = Math.min(this.shown.size + perLevel, inAll);
      let waiting = [...Map.groupBy(frontier, (asset) => asset.table).values()];
      frontier = [];
      while (waiting.length > 0) {
        waiting = waiting.filter((assets) => {
          const revealed = this.reveal(assets, this.shown.size < limit ? 1 : 0);
          frontier.push(...revealed);
          return revealed.length > 0;
        });
      }
    }
  }

  /** @param {Scene} scene */
  addTo(scene) {
    const { start, direction } = this.trace;
    for (const leaf of start.path === "*" ? [] : leavesOf(start)) sceneTable(scene, start.table).traced.add(leaf);
    for (const [table, assets] of this.shown) {
      const beyond = new Set();
      for (const step of this.stepsFrom(assets)) {
        if (!this.has(step.far)) {
          beyond.add(step.far.table);
          continue;
        }
        scene.links.add(step);
        for (const end of [step.near, step.far, step.from, step.to]) sceneTable(scene, end.table).traced.add(end);
      }
      sceneTable(scene, table).hidden[direction] = beyond.size;
    }
  }
}
