// What the kinds of link mean.

import { isTable } from "./asset.js";
/** @import { Action, Flow } from "./model.js" */

// The traits that links.go writes.
export const KEEPS_FIELDS = 1;
const AGGREGATED = 2;
const ONLY_TESTED = 4;
const MASKED = 8;
const ONLY_IN_SQL = 16;

const SECONDS_PER_DAY = 86400;

const NOT_OF_ROWS = new Set(["EXACT_COPY", "OTHER", "TABLE", "WILDCARD", "WITHIN", "CHECK", "USE"]);

/** @param {string} kind */
export function decidesRows(kind) {
  return !NOT_OF_ROWS.has(kind);
}

/** @param {string} kind */
export function endsAtAction(kind) {
  return kind === "CHECK" || kind === "USE";
}

/**
 * Returns the style in which a flow is drawn.
 * @param {Flow} flow
 * @returns {"table" | "row" | "copy" | "other" | "use"}
 */
export function flowClass({ from, kind }) {
  if (endsAtAction(kind)) return "use";
  if (decidesRows(kind)) return "row";
  if (isTable(from)) return "table";
  return kind === "OTHER" ? "other" : "copy";
}

/**
 * Names a kind as the lists of `dflineage trace` do.
 * @param {string} kind
 */
export function kindName(kind) {
  const words = kind.toLowerCase().replaceAll("_", " ");
  return decidesRows(kind) ? `rows (${words})` : words;
}

/** @param {Flow} flow */
export function flowLabel({ kind, flags }) {
  switch (kind) {
    case "TABLE":
      return flags & ONLY_IN_SQL ? "only in SQL" : "";
    case "WILDCARD":
      return "shard";
    case "CHECK":
      return "checked";
    case "USE":
      return "used";
    case "OTHER":
      return flags & ONLY_TESTED ? "tested" : flags & AGGREGATED ? "aggregated" : flags & MASKED ? "masked" : "other";
    default:
      return kindName(kind);
  }
}

/**
 * Lists the flows between the columns of two tables.
 * @param {Flow} flow
 */
export function flowsWithin({ from, to }) {
  return [to.table, ...to.table.descendants].flatMap((end) =>
    end.links("upstream").filter((link) => link.from.table === from.table && !isTable(link.from)),
  );
}

/**
 * Keeps the actions that started a run between two UTC dates, and those of an environment whose runs are not known.
 * @param {string} since
 * @param {string} until
 * @returns {((action: Action) => boolean) | undefined}
 */
export function runFilter(since, until) {
  if (!since && !until) return undefined;
  const first = Date.parse(since) / 1000 || 0;
  const end = Date.parse(until) / 1000 + SECONDS_PER_DAY || Infinity;
  return ({ environment, runs }) =>
    !environment.hasRuns || runs.some(({ start, seconds }) => seconds >= 0 && start >= first && start < end);
}
