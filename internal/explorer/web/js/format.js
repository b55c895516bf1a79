// Words, numbers and times as the page shows them.

import { isTable } from "./asset.js";
/** @import { Asset, Table } from "./asset.js" */
/** @import { Place } from "./model.js" */

/** @type {Record<string, { label: string, icon: string } | undefined>} */
const ACTION_KINDS = {
  table: { label: "Table", icon: "table" },
  incremental: { label: "Incremental table", icon: "incremental" },
  view: { label: "View", icon: "view" },
  materializedView: { label: "Materialized view", icon: "view" },
  operations: { label: "Written by an operation", icon: "operation" },
  assertion: { label: "Assertion", icon: "check" },
  declaration: { label: "Declared source", icon: "source" },
  notebook: { label: "Notebook", icon: "operation" },
  dataPreparation: { label: "Data preparation", icon: "table" },
  propertyGraph: { label: "Property graph", icon: "view" },
};

/** @type {Record<string, string | undefined>} */
const ROUTINE_KINDS = { FUNCTION: "Function", TABLE_FUNCTION: "Table function", PROCEDURE: "Procedure" };

/** @param {Asset} asset */
export function kindOf(asset) {
  if (!asset.parent) return kindOfTable(asset.table);
  return {
    label: asset.path === "*" ? "Every column" : asset.parent.parent ? "Nested field" : "Column",
    icon: "column",
  };
}

/** @param {Table} table */
function kindOfTable({ type, stored, mainWriter }) {
  const routine = ROUTINE_KINDS[type];
  if (routine) return { label: routine, icon: "function" };
  if (!stored && mainWriter?.kind === "operations") return { label: "Operation", icon: "operation" };
  return ACTION_KINDS[mainWriter?.kind ?? ""] ?? { label: "Undeclared source", icon: "source" };
}

/**
 * Returns the environment that a table belongs to, where the page has several and only one of them builds it.
 * @param {Table} table
 */
export function environmentOf({ writers }) {
  const builders = writers.filter(({ kind }) => kind !== "declaration");
  const labels = new Set((builders.length > 0 ? builders : writers).map(({ environment }) => environment.label));
  return labels.size === 1 ? [...labels][0] : "";
}

/**
 * Counts assets by what they are, columns first.
 * @param {Iterable<Asset>} assets
 * @returns {[n: number, noun: string][]}
 */
export function census(assets) {
  const counts = { column: 0, table: 0, assertion: 0, operation: 0 };
  for (const asset of assets) counts[nounOf(asset)]++;
  return Object.entries(counts).flatMap(([noun, n]) => (n > 0 ? [[n, noun]] : []));
}

/** @param {Asset} asset */
export function nounOf(asset) {
  if (!isTable(asset)) return "column";
  return asset.mainWriter?.kind === "assertion" ? "assertion" : asset.stored ? "table" : "operation";
}

/** @param {[n: number, noun: string][]} counts */
export function counted(counts) {
  return counts.map(([n, noun]) => count(n, noun)).join(", ");
}

/**
 * Returns FILE:LINE, and never puts a line of compiled text in that form.
 * @param {Place} place
 */
export function placeName({ file, part, line }) {
  if (!line) return file;
  return part ? [file, `line ${line} of the compiled ${part}`].filter(Boolean).join(", ") : `${file}:${line}`;
}

/** @param {Place} place */
export function shortPlaceName(place) {
  return placeName({ ...place, file: place.file.slice(place.file.lastIndexOf("/") + 1) });
}

/** @param {Asset} asset */
export function shortName(asset) {
  return asset.path || asset.name;
}

/** @param {number} n */
export function number(n) {
  return n.toLocaleString("en");
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${number(n)} ${plural(n, noun)}`;
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function plural(n, noun) {
  return n === 1 ? noun : `${noun}s`;
}

/** @param {string} word */
export function capitalized(word) {
  return word.charAt(0).toUpperCase() + word.slice(1).toLowerCase();
}

/**
 * Times are in UTC, so that a link means the same to everyone.
 * @param {Date} time
 */
export function utcTime(time) {
  return `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Orders names as people do: model_2 before model_10. */
export const compareText = new Intl.Collator("en", { numeric: true }).compare;
