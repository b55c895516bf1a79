// What lies in one direction from a root, as lineage/trace/trace.go gives it, and the routes within that.

import { isTable } from "./asset.js";
import { addTo, once } from "./records.js";
import { Walk } from "./walk.js";
/** @import { Asset } from "./asset.js" */
/** @import { Action, Direction, Flow } from "./model.js" */
/** @import { Options } from "./walk.js" */

/** @typedef {Flow & { near: Asset, far: Asset, direction: Direction, depth: number, actions: Action[] }} Step */

/** @type {Direction[]} */
export const DIRECTIONS = ["upstream", "downstream"];

export class Trace {
  /**
   * @param {Asset} root
   * @param {Options} options
   */
  constructor(root, options) {
    this.options = options;
    this.direction = options.direction;
    /** With exactOnly, a table stands for its columns. */
    this.start = options.exactOnly && isTable(root) && root.stored ? root.all : root;
    const walk = new Walk(this.start, options);
    this.missedSome = walk.missedSome;
    this.deepest = walk.hops.reduce((deepest, { depth }) => Math.max(deepest, depth), 0);
    /** In order of depth, with those of the kind WITHIN. */
    this.steps = pruned(merged(walk), this.start, this.direction);
  }

  /** The steps along which data moves. A record's link is given once, however many fields took it. */
  links = once(() => {
    /** @type {Map<string, Step>} */
    const links = new Map();
    for (const step of this.steps) {
      const key = `${step.from.id} ${step.to.id} ${step.kind}`;
      if (step.kind !== "WITHIN" && !links.has(key)) links.set(key, step);
    }
    return [...links.values()];
  });

  /** What it reached, without the root, each with the first step to it. */
  assets = once(() => {
    /** @type {Map<Asset, Step>} */
    const assets = new Map();
    for (const step of this.steps) {
      if (step.kind !== "WITHIN" && step.far !== this.start && !assets.has(step.far)) assets.set(step.far, step);
    }
    return assets;
  });

  #onward = once(() => stepsBy(this.steps, "near"));
  #back = once(() => stepsBy(this.steps, "far"));

  /** @param {Asset} asset */
  stepsFrom(asset) {
    return this.#onward().get(asset) ?? [];
  }

  /** @param {Asset} asset */
  stepsTo(asset) {
    return (asset !== this.start && this.#back().get(asset)) || [];
  }

  /**
   * Lists what the trace passes of a table or record, nearest first.
   * @param {Asset} asset
   */
  partsOf(asset) {
    return [...this.#back().keys()].filter((reached) => reached !== this.start && asset.holds(reached));
  }

  /**
   * Returns a shortest route from the root to an asset, or to a part of it. It is empty if there is none.
   * @param {Asset} asset
   */
  routeTo(asset) {
    const route = [];
    const [end] = this.partsOf(asset);
    for (let step = this.stepsTo(end)[0]; step; step = this.stepsTo(step.near)[0]) route.push(step);
    return route.reverse();
  }
}

/**
 * @param {Step[]} steps
 * @param {"near" | "far"} end
 */
function stepsBy(steps, end) {
  /** @type {Map<Asset, Step[]>} */
  const groups = new Map();
  for (const step of steps) addTo(groups, step[end], step);
  return groups;
}

/**
 * Makes one step of a link that several actions give.
 * @param {Walk} walk
 */
function merged({ hops, options: { direction } }) {
  /** @type {Map<string, Step>} */
  const steps = new Map();
  for (const { from, to, kind, flags, action, near, far, depth } of hops) {
    const key = `${near.id} ${from.id} ${to.id} ${kind}`;
    const step = steps.get(key) ?? { from, to, kind, flags, near, far, direction, depth, actions: [] };
    step.flags &= flags;
    if (action && !step.actions.includes(action)) step.actions.push(action);
    steps.set(key, step);
  }
  return [...steps.values()];
}

/**
 * Drops the steps that lead to nothing. Upstream of a column, a table is only a way to what decides rows, and one
 * way is enough.
 * @param {Step[]} steps
 * @param {Asset} start
 * @param {Direction} direction
 */
function pruned(steps, start, direction) {
  if (isTable(start) || direction === "downstream") return keepRoutes(steps, ({ kind }) => kind !== "WITHIN");
  /** @type {Map<Asset, number>} */
  const entered = new Map();
  for (const { kind, far, depth } of steps.toReversed()) if (kind === "WITHIN") entered.set(far, depth);
  const needed = steps.filter(({ kind, far, depth }) => {
    if (kind === "WITHIN" || !isTable(far)) return true;
    const before = entered.get(far) ?? Infinity;
    entered.set(far, depth);
    return depth < before;
  });
  return keepRoutes(needed, ({ kind, far }) => kind !== "WITHIN" && !isTable(far));
}

/**
 * Drops each step that is not wanted and leads to none that is.
 * @param {Step[]} steps
 * @param {(step: Step) => boolean} wanted
 */
function keepRoutes(steps, wanted) {
  const others = steps.filter((step) => !wanted(step));
  const into = stepsBy(others, "far");
  // The loop also visits what it adds.
  const leading = new Set(steps.filter(wanted).map(({ near }) => near));
  for (const asset of leading) for (const { near } of into.get(asset) ?? []) leading.add(near);
  return steps.filter((step) => wanted(step) || leading.has(step.far));
}

/**
 * Returns the steps and assets on every route between the root and an asset. For a part of the root, or the
 * table around it, those are the routes that lead on from there.
 * @param {Trace[]} traces
 * @param {Asset | undefined} asset
 */
export function pathTo(traces, asset) {
  /** @type {Set<Flow | Asset>} */
  const path = new Set();
  if (!asset) return path;
  for (const trace of traces) {
    const { start } = trace;
    const onward = asset.holds(start) || start.holds(asset);
    const passed = new Set(asset.holds(start) ? [start] : trace.partsOf(asset));
    for (const here of passed) {
      for (const step of onward ? trace.stepsFrom(here) : trace.stepsTo(here)) {
        passed.add(onward ? step.far : step.near);
        if (step.kind !== "WITHIN") path.add(step).add(step.near).add(step.far).add(step.from).add(step.to);
      }
    }
  }
  return path;
}
