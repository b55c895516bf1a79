// What lint finds, in the panels.

import { html } from "./dom.js";
import { capitalized, placeName } from "./format.js";
import { findAssets } from "./names.js";
import { addTo } from "./records.js";
import { assetLink, listSection, shortList } from "./widgets.js";
/** @import { Asset } from "./asset.js" */
/** @import { Finding } from "./model.js" */
/** @import { State } from "./state.js" */

export const TAG_LOST = "POLICY_TAG_LOST";

/**
 * Lists the findings of an asset and of all in it.
 * @param {State} state
 * @param {Asset} asset
 */
export function findingSection(state, asset) {
  const findings = [asset, ...asset.descendants].flatMap((each) => state.model.findingsOf(each));
  findings.sort((a, b) => gravity(b) - gravity(a));
  /** @param {Finding} finding */
  const show = (finding) => [
    html("p", { class: `reason ${finding.severity}` }, finding.rule),
    findingEntry(state, finding, finding.asset !== asset),
  ];
  const worst = findings.length > 0 ? gravity(findings[0]) : 0;
  return listSection("Lint findings", findings, show, { open: worst > 0 || Boolean(asset.path), tone: TONES[worst] });
}

const TONES = ["", "warning", "error"];

/**
 * Ranks errors above lost tags, and those above other warnings.
 * @param {Finding} finding
 */
export function gravity({ severity, rule }) {
  return severity === "error" ? 2 : rule === TAG_LOST ? 1 : 0;
}

/**
 * Makes a section for each rule that has findings, the gravest first.
 * @param {State} state
 */
export function ruleSections(state) {
  const { model } = state;
  /** @type {Map<number, number[]>} */
  const byRule = new Map();
  model.findings().fields.rule.forEach((rule, row) => addTo(byRule, rule, row));
  const groups = Array.from(byRule.values(), (rows) => ({ rows, first: model.finding(rows[0]) }));
  return groups
    .sort((a, b) => gravity(b.first) - gravity(a.first))
    .map(({ rows, first }) =>
      listSection(
        capitalized(first.rule.replaceAll("_", " ")).replace(/^Sql/, "SQL"),
        rows,
        (row) => findingEntry(state, model.finding(row), true),
        {
          open: gravity(first) > 0,
          tone: TONES[gravity(first)] || "quiet-section",
          intro: html("p", { class: "meaning" }, model.rules[first.rule]),
        },
      ),
    );
}

/**
 * Lists the columns that store the value of a tagged one, and have no tag.
 * @param {State} state
 * @param {Asset} column
 */
export function lostTagSection({ model, view }, column) {
  if (model.notesOf("tags", column).length === 0) return false;
  const lost = model.texts.indexOf(TAG_LOST);
  const losers = [...model.findings().fields.rule.entries()]
    .flatMap(([row, rule]) => (rule === lost ? model.finding(row) : []))
    .flatMap(({ asset, path }) => (asset && column.holds(findAssets(model, path[0])[0]) ? asset : []));
  return listSection("Its tag is lost in", losers, (asset) => assetLink(view, asset), { tone: "warning" });
}

/**
 * @param {State} state
 * @param {Finding} finding
 * @param {boolean} named whether to say which asset has it
 */
function findingEntry({ model, view }, { asset, rule, message, fix, path, place }, named) {
  const stops = path.flatMap((name) => findAssets(model, name));
  const route = !named && stops.length > 1 && shortList(stops, (stop) => assetLink(view, stop));
  if (route) route.classList.add("route");
  const text = message || (!(named && asset) && model.rules[rule]);
  return html(
    "div",
    { class: "entry finding" },
    named && asset && assetLink(view, asset),
    text && html("p", { class: "remark" }, text, (place.line > 0 || !asset) && place.file && ` (${placeName(place)})`),
    route,
    fix && !named && html("p", { class: "remedy" }, html("b", {}, "Fix: "), html("code", {}, fix)),
  );
}
