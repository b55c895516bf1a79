// The rows of a card: a table's columns as a tree, or only those that the trace passes.

import { badgesOf, markOf } from "./badges.js";
import { classes, fill, html, icon } from "./dom.js";
import { count } from "./format.js";
import { assetName } from "./names.js";
import { toggled, withRoot } from "./view.js";
import { clippedName } from "./widgets.js";
/** @import { Asset, Table } from "./asset.js" */
/** @import { State } from "./state.js" */

// These heights are also in cards.css.
const ROW_HEIGHT = 24;
const ROWS_PADDING = 4;
const FILTER_HEIGHT = 34;
// The part of a row shows that the list goes on.
const MOST_ROWS_IN_SIGHT = 14.35;

/**
 * What a list keeps while the graph is drawn again.
 * @typedef {{ scroll?: number, filter: string }} ListMemory
 * @typedef {{ column: Asset, label: string, indent: number, unfolded?: boolean }} Row
 */

export class ColumnList {
  /** @type {Map<Asset, number>} */
  #positions = new Map();
  #list = html("div", { class: "rows" });

  /**
   * @param {State} state
   * @param {Table} table
   * @param {Set<Asset>} traced
   * @param {ListMemory} memory
   * @param {() => void} moved is called when rows have changed place
   */
  constructor(state, table, traced, memory, moved) {
    this.state = state;
    this.table = table;
    this.traced = traced;
    this.memory = memory;
    this.open = state.view.open.includes(table.fullName);
    const inferred = [...traced].filter(({ id }) => id < 0);
    /** @type {(asset: Asset) => Asset[]} with the traced fields that no schema lists */
    this.childrenOf = (asset) => [
      ...asset.children,
      ...inferred.filter((field) => field.parent === asset && field.path !== "*"),
    ];
    const all = [...table.descendants, ...inferred.filter(({ path }) => path !== "*")];
    this.columns = this.open ? all : all.filter((column) => traced.has(column));
    this.rows = this.open ? this.#tree(table, 0) : this.columns.map(flatRow);

    const filtered = this.columns.length > MOST_ROWS_IN_SIGHT;
    this.listTop = filtered ? FILTER_HEIGHT : 0;
    this.listHeight = Math.min(this.rows.length, MOST_ROWS_IN_SIGHT) * ROW_HEIGHT + 2 * ROWS_PADDING;
    this.height = this.rows.length > 0 ? this.listTop + this.listHeight : 0;
    this.elements = this.rows.length > 0 ? [filtered && this.#filterBox(moved), this.#list] : [];
    if (!filtered) memory.filter = "";

    this.#list.addEventListener("scroll", () => {
      memory.scroll = this.#list.scrollTop;
      moved();
    });
    this.#showRows();
  }

  /** Scrolls to where the list was, or else to its first traced row. The list must be in the document. */
  restoreScroll() {
    const first = [...this.#positions.keys()].findIndex((column) => this.traced.has(column));
    this.#list.scrollTop = this.memory.scroll ?? (first < MOST_ROWS_IN_SIGHT - 1 ? 0 : (first - 5) * ROW_HEIGHT);
    this.memory.scroll = this.#list.scrollTop;
  }

  /**
   * Tells where a column's edges attach: at its row, at the record that it is folded into, or at
   * the end of the list that it is scrolled past.
   * @param {Asset} column
   * @returns {{ y: number, inSight: boolean } | undefined}
   */
  anchor(column) {
    const position = this.#positions.get(column);
    if (position === undefined) return column.parent && this.anchor(column.parent);
    const y = ROWS_PADDING + (position + 0.5) * ROW_HEIGHT - (this.memory.scroll ?? 0);
    const nearest = Math.min(Math.max(y, ROW_HEIGHT / 2), this.listHeight - ROW_HEIGHT / 2);
    return { y: this.listTop + nearest, inSight: nearest === y };
  }

  /**
   * A record that holds a traced field starts unfolded, and the view lists those that were toggled.
   * @param {Asset} parent
   * @param {number} indent
   * @returns {Row[]}
   */
  #tree(parent, indent) {
    /** @type {(asset: Asset) => boolean} */
    const holdsTraced = (asset) => this.traced.has(asset) || this.childrenOf(asset).some(holdsTraced);
    return this.childrenOf(parent).flatMap((column) => {
      const row = { column, label: column.name, indent };
      if (this.childrenOf(column).length === 0) return [row];
      const unfolded = holdsTraced(column) !== this.state.view.open.includes(assetName(column));
      return [{ ...row, unfolded }, ...(unfolded ? this.#tree(column, indent + 1) : [])];
    });
  }

  /** @param {() => void} moved */
  #filterBox(moved) {
    const label = `Filter ${count(this.columns.length, "column")}`;
    const box = html("input", { type: "search", placeholder: label, "aria-label": label, value: this.memory.filter });
    box.addEventListener("input", () => {
      this.memory.filter = box.value;
      this.#showRows();
      moved();
    });
    return html("div", { class: "column-filter" }, box);
  }

  #showRows() {
    const wanted = this.memory.filter.trim().toLowerCase();
    const matches = () => this.columns.filter(({ path }) => path.toLowerCase().includes(wanted));
    const rows = wanted ? matches().map(flatRow) : this.rows;
    this.#positions = new Map(rows.map(({ column }, position) => [column, position]));
    const elements = rows.map((row) => this.#row(row));
    fill(this.#list, rows.length > 0 ? elements : html("p", { class: "nothing" }, "No such column"));
  }

  /** @param {Row} row */
  #row({ column, label, indent, unfolded }) {
    const { view, update, root, selected, path } = this.state;
    const name = assetName(column);
    const traced = this.traced.has(column);
    const fold = html("button", {
      class: "fold",
      tabindex: -1,
      "aria-label": `Fields of ${column.path}`,
      "aria-expanded": unfolded,
      "data-key": `fold ${name}`,
      click: () => update({ open: toggled(view.open, name) }),
    });
    const main = html(
      "button",
      {
        class: "column",
        tabindex: -1,
        title: [column.path, column.type, column.description].filter(Boolean).join("\n"),
        "data-key": `column ${name}`,
        click: () => update(traced ? { selected: name } : withRoot(view, name)),
      },
      clippedName(label),
      badgesOf(column),
      html("span", { class: "type" }, column.type),
    );
    const isRoot = Boolean(root?.path) && root?.path !== "*" && root?.holds(column);
    const marks = { row: true, traced, root: isRoot, selected: column === selected, lit: path.has(column) };
    const element = html(
      "div",
      { class: classes(marks), "data-name": name, "data-mark": markOf(column) },
      main,
      unfolded !== undefined && fill(fold, icon("chevron")),
    );
    element.style.setProperty("--indent", String(indent));
    return element;
  }
}

/**
 * @param {Asset} column
 * @returns {Row}
 */
function flatRow(column) {
  return { column, label: column.path, indent: 0 };
}
