// Small pieces that the panels, the catalog and the lists share.

import { isTable } from "./asset.js";
import { classes, fill, html, icon } from "./dom.js";
import { environmentOf, kindOf, number, plural, shortName } from "./format.js";
import { assetName } from "./names.js";
import { viewLink, withRoot } from "./view.js";
/** @import { Asset } from "./asset.js" */
/** @import { Child } from "./dom.js" */
/** @import { Phrase } from "./model.js" */
/** @import { View } from "./view.js" */

const ITEMS_AT_FIRST = 8;
const ITEMS_PER_REQUEST = 200;
// The last word of a name, with any number after it, or else its last few letters.
const KEPT_END = /(?<=_)[^_]{3,13}(_\d{1,3})?$|.{0,8}$/su;

/** @type {Map<string, boolean>} the sections that the user has opened or closed, by title */
const toggledSections = new Map();

/** @param {Asset} asset */
export function kindIcon(asset) {
  const kind = kindOf(asset);
  return html("span", { class: `kind kind-${kind.icon}`, title: kind.label }, icon(kind.icon));
}

/**
 * Shows an asset's name, and the dataset, table and environment that tell it from others of that name.
 * @param {Asset} asset
 */
export function assetLabel(asset) {
  const { table } = asset;
  const place = isTable(asset) ? table.dataset : `${table.dataset}.${table.name}`;
  return [
    kindIcon(asset),
    html(
      "span",
      { class: "names" },
      html("span", { class: "name" }, shortName(asset)),
      html("span", { class: "place" }, wrappable(place)),
      environmentChip(asset),
    ),
  ];
}

/** @param {Asset} asset */
export function environmentChip({ table }) {
  const label = environmentOf(table);
  return label && html("span", { class: "chip environment" }, label);
}

/**
 * Shows a name on one line. One that is too long loses its middle, as names most often differ at their end.
 * @param {string} name
 */
export function clippedName(name) {
  const at = name.search(KEPT_END);
  const parts = [name.slice(0, at), name.slice(at)].map((part) => html("span", {}, part));
  return html("span", { class: "name clipped" }, parts);
}

/**
 * @param {Phrase} parts
 * @param {(code: string) => Child} show
 */
export function phrase(parts, show = (code) => html("code", {}, code)) {
  return parts.map((part, i) => (i % 2 ? show(part) : part));
}

/**
 * @param {"warning" | "error" | "info"} tone
 * @param {Child[]} children
 */
export function callout(tone, ...children) {
  return html("div", { class: `alert ${tone}` }, icon(tone), html("div", {}, children));
}

/**
 * Makes a link that draws the graph around an asset.
 * @param {View} view
 * @param {Asset} asset
 * @param {Child} note
 */
export function assetLink(view, asset, note = undefined) {
  const name = assetName(asset);
  return html(
    "a",
    { class: "asset", href: viewLink(withRoot(view, name)), title: name },
    assetLabel(asset),
    note && html("span", { class: "note" }, note),
  );
}

/**
 * Lists the first few items, and more on request.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Child} show
 */
export function shortList(items, show, atFirst = ITEMS_AT_FIRST) {
  const list = html("ul", { class: "items" });
  /** @param {number} limit */
  const showUpTo = (limit) => {
    // A button in place of one item would save nothing.
    const shown = items.length > limit + 1 ? items.slice(0, limit) : items;
    const rest = Math.min(items.length - shown.length, ITEMS_PER_REQUEST);
    const showMore = () => {
      showUpTo(limit + ITEMS_PER_REQUEST);
      list.children[limit].querySelector("a")?.focus({ preventScroll: true });
    };
    return fill(
      list,
      shown.map((item) => html("li", {}, show(item))),
      rest > 0 && html("li", {}, html("button", { class: "more", click: showMore }, `Show ${rest} more`)),
    );
  };
  return showUpTo(atFirst);
}

/**
 * Makes a part of a panel that folds away. It stays as the user left it, from one asset to the next.
 * @param {string} title
 * @param {Child} body
 * @param {{ open?: boolean, count?: number, tone?: string }} options
 */
export function section(title, body, { open = true, count, tone = "" } = {}) {
  const summary = html(
    "summary",
    { "data-key": `section ${title}`, click: () => toggledSections.set(title, !details.open) },
    icon("chevron"),
    title,
    count !== undefined && html("span", { class: "count" }, number(count)),
  );
  const attributes = { open: toggledSections.get(title) ?? open, class: tone, "data-title": title };
  const details = html("details", attributes, summary, body);
  return details;
}

/**
 * Makes a section of counted items, or nothing if there are none.
 * @template T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => Child} show
 * @param {{ open?: boolean, tone?: string, intro?: Child }} options
 */
export function listSection(title, items, show, { intro, ...options } = {}) {
  return items.length > 0 && section(title, [intro, shortList(items, show)], { ...options, count: items.length });
}

/**
 * Lists the facts that have a value.
 * @param {Record<string, Child>} facts
 */
export function factList(facts) {
  const known = Object.entries(facts).filter(([, value]) => value);
  const entries = known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  return known.length > 0 && html("dl", { class: "facts" }, entries);
}

/**
 * Shows figures side by side. One that is unsure is the least that there are.
 * @param {{ n: number, noun: string, rest?: string, unsure?: boolean, remarks?: (string | false)[] }[]} figures
 */
export function figureRow(figures) {
  const tiles = figures.map(({ n, noun, rest = "", unsure, remarks = [] }) =>
    html(
      "p",
      { class: classes({ unsure }) },
      html("b", {}, !unsure ? number(n) : n > 0 ? `${number(n)}+` : "Unknown"),
      ` ${plural(unsure ? 0 : n, noun)} ${rest}`.trimEnd(),
      remarks.map((remark) => remark && html("small", {}, remark)),
    ),
  );
  return html("div", { class: "figures" }, tiles);
}

/**
 * Lets a long name wrap between its parts, and within one only if it must.
 * @param {string} name
 */
export function wrappable(name) {
  return name.split(/(?<=[./:])/).map((part) => html("span", { class: "part" }, part));
}
