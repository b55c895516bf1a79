// The small signs on a card and its rows.

import { isTable } from "./asset.js";
import { html, icon } from "./dom.js";
import { hidesLineage } from "./doubts.js";
import { TAG_LOST } from "./findings.js";
import { assertionsOf, isFailing } from "./runs.js";
/** @import { Asset, Table } from "./asset.js" */

/** @param {Asset} asset */
export function badgesOf(asset) {
  const { model } = asset;
  const findings = model.findingsOf(asset);
  return [
    ...(isTable(asset) ? tableBadges(asset) : []),
    findings.some(({ severity }) => severity === "error") && badge("error", "error", "Has a lint error"),
    findings.some(({ rule }) => rule === TAG_LOST) && badge("warning", "unlocked", "Loses a policy tag"),
    model.notesOf("tags", asset).length > 0 && badge("tagged", "lock", "Has a policy tag"),
  ].filter((each) => each !== false);
}

/** @param {Table} table */
function tableBadges(table) {
  const { model, writers, descendants } = table;
  const losesTag = descendants.some((column) => model.findingsOf(column).some(({ rule }) => rule === TAG_LOST));
  return [
    writers.some(isFailing) && badge("error", "failed", "Its latest run failed"),
    assertionsOf(table).some(isFailing) && badge("error", "failed", "Fails an assertion"),
    writers.some(({ gaps }) => gaps.some((gap) => hidesLineage(model, gap))) &&
      badge("warning", "warning", "Has a gap that may hide lineage"),
    losesTag && badge("warning", "unlocked", "Loses a policy tag"),
  ];
}

/**
 * @param {string} tone
 * @param {string} name of its icon
 * @param {string} label
 */
function badge(tone, name, label) {
  return html("span", { class: `badge ${tone}`, role: "img", "aria-label": label, title: label }, icon(name));
}

/**
 * Returns the gravest thing that the page's change does to an asset.
 * @param {Asset} asset
 */
export function markOf(asset) {
  return asset.model.marks.get(asset)?.[0].kind;
}

/**
 * Is markOf, and for a table that is not marked itself sums up its columns.
 * @param {Table} table
 */
export function tableMark(table) {
  if (table.model.marks.size === 0) return undefined;
  const ofColumns = table.descendants.flatMap((column) => markOf(column) ?? []);
  const summary = ofColumns.includes("affected") ? "affected" : "columns change";
  return markOf(table) ?? (ofColumns.length > 0 ? summary : undefined);
}
