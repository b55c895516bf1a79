// The panel of a page that reviews a change: the verdict, and what the change does to one asset.

import { html } from "./dom.js";
import { shortName } from "./format.js";
import { assetName, findAssets } from "./names.js";
import { viewLink } from "./view.js";
import { listSection, phrase, section, shortList } from "./widgets.js";
/** @import { Asset } from "./asset.js" */
/** @import { Child } from "./dom.js" */
/** @import { Change, Item, Mark } from "./model.js" */
/** @import { State } from "./state.js" */

/** @type {Record<string, string | undefined>} */
const MEANINGS = {
  added: "This change adds it.",
  removed: "This change removes it, and with it its flows.",
  affected: "Its data can differ, because of this edit:",
  "full refresh": "An incremental run would not bring it in line.",
};

/**
 * @param {State} state
 * @param {Change} change
 */
export function reviewPanel(state, { level, headline, detail, sections, commands }) {
  return [
    html(
      "header",
      { class: "verdict", "data-level": level },
      html("h2", {}, headline),
      detail && html("p", {}, detail),
    ),
    sections?.map(({ text, items = [] }) => listSection(text.join(""), items, (item) => outline(state, item))),
    commands &&
      section(
        "Rebuild",
        commands.map((command) => html("code", { class: "expression command" }, command)),
      ),
  ];
}

/**
 * @param {State} state
 * @param {Item} item
 * @returns {Child}
 */
function outline(state, { text, items }) {
  const line = html(
    "p",
    {},
    phrase(text, (code) => linked(state, code)),
  );
  return html("div", { class: "outline" }, line, items && shortList(items, (item) => outline(state, item)));
}

/**
 * Makes the full name of an asset a link that selects it.
 * @param {State} state
 * @param {string} code
 */
function linked({ model, view }, code) {
  const isFullName = model.objects.has(code) || model.objects.has(code.replace(/:[^:]*$/, ""));
  const [asset] = isFullName ? findAssets(model, code) : [];
  if (!asset) return html("code", {}, code);
  const { table, path } = asset;
  const href = viewLink({ ...view, selected: assetName(asset) });
  return html("a", { href, title: code }, html("code", {}, `${table.dataset}.${table.name}`, path && `:${path}`));
}

/**
 * Says what the change does to an asset, or to the columns of a table.
 * @param {State} state
 * @param {Asset} asset
 */
export function changeSection(state, asset) {
  const { marks } = state.model;
  const all = [asset, ...asset.descendants].flatMap((of) => (marks.get(of) ?? []).map((mark) => ({ mark, of })));
  // What breaks a table, or changes its rows, bears on each of its columns.
  const ofTable = asset.path ? (marks.get(asset.table) ?? []).filter(({ kind }) => kind !== "edited") : [];
  all.push(...ofTable.map((mark) => ({ mark, of: asset.table })));
  // Each edit is told once.
  const told = all.filter(({ mark }, i) => !mark.edit || all.findIndex((other) => other.mark.edit === mark.edit) === i);
  return listSection("In this change", told, ({ mark, of }) => markEntry(state, mark, of !== asset && shortName(of)));
}

/**
 * @param {State} state
 * @param {Mark} mark
 * @param {string | false} name
 */
function markEntry(state, { kind, edit, detail }, name) {
  return html(
    "div",
    { class: "entry" },
    html("p", {}, html("span", { class: "chip", "data-mark": kind }, kind), " ", name && html("b", {}, name)),
    html("p", { class: "remark" }, detail || MEANINGS[kind]),
    edit && outline(state, edit),
  );
}
