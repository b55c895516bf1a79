// The columns and rows of the simplified and detailed lists, which are those of Google's lineage console.

import { gapSentence } from "./answer.js";
import { isTable } from "./asset.js";
import { kindName } from "./flows.js";
import { capitalized, compareText, environmentOf } from "./format.js";
import { fullyQualifiedName, partsFound, queryWords } from "./names.js";
/** @import { Answer } from "./answer.js" */
/** @import { Step } from "./trace.js" */
/** @import { View } from "./view.js" */

/**
 * Each row is made from the first step to one asset, or from those between one pair, nearest first.
 * @typedef {{ steps: Step[], cells: (string | number)[] }} ListRow
 */

/** @type {Record<string, (step: Step, all: Step[], ofColumns: boolean) => string | number>} */
const CELLS = {
  System: () => "BigQuery",
  Project: ({ far }) => far.table.project,
  Entity: ({ far }) => far.table.name,
  Column: ({ far }) => far.path,
  FQN: ({ far }) => fullyQualifiedName(far),
  "Source system": () => "BigQuery",
  "Source project": ({ from }) => from.table.project,
  Source: ({ from }) => from.table.name,
  "Source FQN": ({ from }) => fullyQualifiedName(from),
  "Target system": () => "BigQuery",
  "Target project": ({ to }) => to.table.project,
  Target: ({ to }) => to.table.name,
  "Target FQN": ({ to }) => fullyQualifiedName(to),
  Direction: ({ direction }) => capitalized(direction),
  "Dependency types": (_, all, ofColumns) => all.map((step) => dependencyType(step, ofColumns)).join(", "),
  Depth: ({ depth }) => depth,
};

/**
 * @param {boolean} detailed
 * @param {boolean} ofColumns
 * @param {boolean} hasKinds
 */
function headingsOf(detailed, ofColumns, hasKinds) {
  if (!detailed) return ["System", "Project", "Entity", ...(ofColumns ? ["Column"] : []), "FQN", "Direction", "Depth"];
  const ends = ["Source", "Target"].flatMap((end) => [
    `${end} system`,
    `${end} project`,
    ...(ofColumns ? [] : [end]),
    `${end} FQN`,
  ]);
  return [...ends, "Direction", ...(hasKinds ? ["Dependency types"] : []), "Depth"];
}

/**
 * Returns the list that the view asks for, filtered and sorted.
 * @param {Answer} answer
 * @param {View} view
 */
export function listing({ sides }, view) {
  const detailed = view.list === "detailed";
  const ofColumns = !isTable(sides[0].trace.start);
  const groups = sides.flatMap(({ trace }) =>
    detailed
      ? [...Map.groupBy(trace.links(), ({ from, to }) => `${from.id} ${to.id}`).values()]
      : Array.from(trace.assets().values(), (step) => [step]),
  );
  // Row flows are labelled even in a list of tables.
  const headings = headingsOf(detailed, ofColumns, ofColumns || groups.some(([{ from }]) => from.path));
  const words = queryWords(view.filter);
  /** @type {ListRow[]} */
  const rows = groups
    .map((steps) => ({ steps, cells: headings.map((heading) => CELLS[heading](steps[0], steps, ofColumns)) }))
    .filter((row) => words.every((parts) => holdsWord(row, parts)));

  const key = headings.indexOf(view.sort.replace(/^-/, ""));
  const sign = view.sort.startsWith("-") ? -1 : 1;
  if (key >= 0) rows.sort((a, b) => sign * compareText(String(a.cells[key]), String(b.cells[key])));
  return { headings, rows, total: groups.length };
}

/**
 * @param {ListRow} row
 * @param {string[]} parts
 */
function holdsWord({ steps: [{ far }], cells }, parts) {
  const texts = [...cells, far.table.fullName, environmentOf(far.table)];
  return texts.some((text) => partsFound(parts, String(text).toLowerCase()) === parts.length);
}

/**
 * Returns the last rows of an export, which say why it may be incomplete.
 * @param {Answer} answer
 * @param {string[]} headings
 */
export function warningRows({ gaps, hints }, headings) {
  const at = headings.findIndex((heading) => heading === "Entity" || heading === "Source FQN");
  return [...hints.map(({ text }) => text), ...gaps.map(gapSentence)].map((text) =>
    headings.map((_, i) => (i === 0 ? "Warning" : i === at ? text : "")),
  );
}

/**
 * @param {Step} step
 * @param {boolean} ofColumns
 */
function dependencyType({ kind }, ofColumns) {
  return kind === "TABLE" && ofColumns ? "Rows (table)" : capitalized(kindName(kind));
}
