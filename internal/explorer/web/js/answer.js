// The answer to the question that a view asks: the traces from a root under its filters, and their doubts.
// The graph, the panel, the lists and the export all take their counts and warnings from it.

import { gapsOnTheWay, unfollowed } from "./doubts.js";
import { runFilter } from "./flows.js";
import { DIRECTIONS, Trace } from "./trace.js";
import { depthLimit } from "./view.js";
/** @import { Asset } from "./asset.js" */
/** @import { Direction, Gap } from "./model.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Side
 * @property {Trace} trace all within the depth
 * @property {(depth: number) => Trace} upTo gives the same to another depth, as the graph can be expanded past it
 * @property {Gap[]} gaps those that may cut the trace short
 * @property {Hint[]} hints
 * @property {boolean} goesOn whether there is more beyond the depth
 */

/**
 * Says why a trace is empty or short, where no gap is the cause. The offer would show more.
 * @typedef {{ text: string, offer?: { label: string, change: Partial<View> } }} Hint
 */

/** @typedef {{ key: string, root: Asset, sides: Side[], gaps: Gap[], hints: Hint[] }} Answer */

/**
 * @param {View} view
 * @param {Direction} direction
 * @param {number} depth
 */
export function traceOptions({ kind, rows, since, until }, direction, depth) {
  return { direction, depth, exactOnly: kind === "copy", rows, ran: runFilter(since, until) };
}

/**
 * Returns the previous answer if the question is the same.
 * @param {Asset} root
 * @param {View} view
 * @param {Answer | undefined} previous
 * @returns {Answer}
 */
export function answerTo(root, view, previous) {
  const key = [root.id, view.direction, view.depth, view.kind, view.rows, view.since, view.until].join();
  if (previous?.key === key) return previous;
  const [other] = DIRECTIONS.filter((direction) => view.direction !== "both" && view.direction !== direction);
  const sides = DIRECTIONS.filter((direction) => direction !== other).map((direction) => side(root, view, direction));
  const hints = sides.flatMap((each) => each.hints);
  if (other && sides[0].trace.steps.length === 0 && new Trace(root, traceOptions(view, other, 1)).steps.length > 0) {
    const offer = { label: "Show both directions", change: { direction: "both" } };
    hints.push({ text: `Only ${view.direction} is shown, and flows lead ${other}.`, offer });
  }
  const gaps = new Map(sides.flatMap((each) => each.gaps).map((gap) => [gapSentence(gap), gap]));
  return { key, root, sides, gaps: [...gaps.values()], hints };
}

/**
 * @param {Asset} root
 * @param {View} view
 * @param {Direction} direction
 * @returns {Side}
 */
function side(root, view, direction) {
  const limit = depthLimit(view);
  /** @type {Map<number, Trace>} */
  const traces = new Map();
  /** @param {number} depth */
  const upTo = (depth) => {
    const known = traces.get(depth) ?? new Trace(root, traceOptions(view, direction, depth));
    traces.set(depth, known);
    return known;
  };
  const trace = upTo(limit);
  const goesOn = upTo(limit + 1).deepest > limit;
  const gaps = gapsOnTheWay(trace);
  const { computed, rows, tables } = unfollowed(trace);
  const hints = [
    trace.missedSome && {
      text: `The time range hides flows ${direction}.`,
      offer: { label: "Show any time", change: { since: "", until: "" } },
    },
    computed && {
      text: `Links other than exact copies lead ${direction}.`,
      offer: { label: "Show all kinds", change: { kind: "all" } },
    },
    rows && { text: `Row flows lead ${direction}.`, offer: { label: "Follow row flows", change: { rows: true } } },
    tables &&
      gaps.length === 0 &&
      !trace.missedSome && { text: "No column gives the value. It is a constant or a count of rows." },
  ].filter((hint) => hint !== false);
  return { trace, upTo, gaps, hints, goesOn };
}

/**
 * Words a gap as `dflineage trace` does.
 * @param {Gap} gap
 */
export function gapSentence({ reason, action, detail }) {
  return `The trace may stop short at ${reason}${action ? ` in ${action.asset.fullName}` : ""}: ${detail}.`;
}
