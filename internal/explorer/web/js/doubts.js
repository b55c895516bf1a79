// Why a trace must not be taken for all that there is. The rules are those of lineage/trace/gaps.go.

import { isTable } from "./asset.js";
import { addTo } from "./records.js";
import { Trace } from "./trace.js";
/** @import { Asset, Table } from "./asset.js" */
/** @import { Action, Gap, Model } from "./model.js" */
/** @import { Options } from "./walk.js" */

// The values of lineage.Hides.
const HIDES_COLUMNS = 1;
const HIDES_TABLES = 2;

/**
 * Tells a gap that may hide lineage from one that only explains why a dependency gave none.
 * @param {Model} model
 * @param {Gap} gap
 */
export function hidesLineage({ reasons }, { reason }) {
  return reasons[reason].hides > 0;
}

/**
 * Returns why a trace may stop short: the gaps of the actions that write what it reached, or downstream read it,
 * and those of a graph as a whole. An empty trace also has the gaps of code that could touch any table.
 * @param {Trace} trace
 * @returns {Gap[]}
 */
export function gapsOnTheWay(trace) {
  const { start, steps, direction } = trace;
  const { model } = start;
  const upstream = direction === "upstream";
  /** @type {Map<Table, Asset[]>} */
  const reached = new Map([[start.table, [start]]]);
  for (const { far } of steps) addTo(reached, far.table, far);

  const tables = [...reached.keys()];
  const touching = new Set(
    tables.flatMap((table) =>
      upstream ? table.writers.filter(({ writes }) => writes.includes(table)) : table.readers,
    ),
  );
  const lacking = new Set([...touching].filter((action) => lacksColumns(trace, action, reached)));
  const empty = steps.length === 0;

  const gaps = model.gaps.filter(({ reason, action }) => {
    const { hides, unseen } = model.reasons[reason];
    if (hides === HIDES_TABLES) {
      return !action || reason === "COMPILATION_ERRORS" || touching.has(action) || (empty && unseen);
    }
    // What stands in for a table, such as a function with no known body, may read others.
    const mayReadMore = empty && upstream && isTable(start);
    return hides === HIDES_COLUMNS && action && (mayReadMore ? touching : lacking).has(action);
  });

  for (const { action } of gaps) if (action) lacking.delete(action);
  for (const table of upstream ? tables : []) {
    for (const action of table.writers.filter(({ disabled, asset }) => disabled && asset === table)) {
      gaps.push({ reason: "ACTION_DISABLED", action, detail: "the action is disabled, so it gives no flows" });
      lacking.delete(action);
    }
  }
  for (const action of lacking) {
    gaps.push({ reason: "COLUMNS_UNAVAILABLE", action, detail: "not all the columns that it uses are known" });
  }
  return gaps;
}

/**
 * Tells whether an action writes a column with unknown sources that could belong to the trace.
 * @param {Trace} trace
 * @param {Action} action
 * @param {Map<Table, Asset[]>} reached
 */
function lacksColumns({ start, direction, options }, { unresolved, mayNameMore }, reached) {
  if (isTable(start)) return false;
  if (direction === "downstream") return mayNameMore || unresolved.length > 0;
  return unresolved.some(({ table, column }) =>
    column === "" ? options.rows && reached.has(table) : reached.get(table)?.some((asset) => overlaps(column, asset)),
  );
}

/**
 * Tells whether an unresolved column, or a star for unknown ones, concerns an asset of the same table.
 * @param {string} unresolved
 * @param {Asset} asset
 */
function overlaps(unresolved, asset) {
  if (!asset.parent) return false;
  const [outer, path] = [unresolved, asset.path].map((name) => `${name.toLowerCase()}.`.replace(/\*\.$/, ""));
  if (outer.startsWith(path)) return true;
  return path.startsWith(outer) && (!unresolved.endsWith("*") || (asset.open && !hasSource(asset)));
}

/**
 * Tells whether a flow leads into a column, or into a record around it.
 * @param {Asset} column
 * @returns {boolean}
 */
function hasSource(column) {
  return Boolean(column.parent && (column.links("upstream").length > 0 || hasSource(column.parent)));
}

/**
 * Tells what an empty trace would have had with other options. With tables, the root is a column of a table
 * that is built from others, and so is a constant or a count of rows.
 * @param {Trace} trace
 */
export function unfollowed({ start, steps, options }) {
  if (steps.length > 0) return { computed: false, rows: false, tables: false };
  /** @param {Partial<Options>} change */
  const finds = (change) => new Trace(start, { ...options, exactOnly: false, ...change }).steps.length > 0;
  const computed = Boolean(options.exactOnly) && finds({});
  const isBuilt = start.table.links("upstream").some(({ kind }) => kind === "TABLE");
  return {
    computed,
    rows: !options.rows && !computed && finds({ rows: true }),
    tables: options.direction === "upstream" && !isTable(start) && !computed && isBuilt,
  };
}
