// One table in the graph: its heading, its columns and the buttons that reveal its neighbours.

import { badgesOf, tableMark } from "./badges.js";
import { classes, html, icon, textWidth } from "./dom.js";
import { count, kindOf, number } from "./format.js";
import { expansionKey } from "./scene.js";
import { DIRECTIONS } from "./trace.js";
import { toggled } from "./view.js";
import { clippedName, kindIcon } from "./widgets.js";
/** @import { Table } from "./asset.js" */
/** @import { ColumnList } from "./columns.js" */
/** @import { Direction } from "./model.js" */
/** @import { SceneTable } from "./scene.js" */
/** @import { State } from "./state.js" */

// This height is also in cards.css.
export const HEADING_HEIGHT = 48;
const WIDEST_CARD = 300;
const BADGE_WIDTH = 18;

/**
 * Returns the size that a card needs. The constants are the room that cards.css takes around the text.
 * @param {ColumnList} columns
 */
export function cardSize({ table, rows, height }) {
  const widths = [
    Math.min(textWidth(table.name, "600 14px") + 58, table.stored ? Infinity : 200),
    textWidth(table.dataset, "12px") + badgesOf(table).length * BADGE_WIDTH + (table.children.length > 0 ? 108 : 58),
    ...rows.map(({ label, indent, column }) => {
      const around = indent * 12 + badgesOf(column).length * BADGE_WIDTH + 46;
      return textWidth(label, "600 13px") + textWidth(column.type, "12px") + around;
    }),
  ];
  const width = widths.reduce((a, b) => Math.max(a, b), height > 0 ? 176 : 140);
  return { width: 2 * Math.ceil(Math.min(width, WIDEST_CARD) / 2), height: HEADING_HEIGHT + height };
}

/**
 * @param {State} state
 * @param {Table} table
 * @param {SceneTable} entry
 * @param {ColumnList} columns
 */
export function card(state, table, { traced, hidden }, columns) {
  const mark = tableMark(table);
  const marks = {
    card: true,
    root: table === state.root?.table,
    action: !table.stored,
    selected: table === state.selected,
    lit: table === state.selected || [...traced].some((asset) => state.path.has(asset)),
  };
  return html(
    "div",
    { class: classes(marks), role: "group", "aria-label": table.fullName, "data-name": table.fullName },
    mark && html("span", { class: "chip mark", "data-mark": mark }, mark),
    html("div", { class: "heading" }, cardTitle(state, table), columnToggle(state, table)),
    columns.elements,
    DIRECTIONS.map((direction) => expander(state, table, direction, hidden[direction])),
  );
}

/**
 * @param {State} state
 * @param {Table} table
 */
function cardTitle({ update }, table) {
  return html(
    "button",
    {
      class: "title",
      title: `${table.fullName}\n${kindOf(table).label}`,
      "data-key": `table ${table.fullName}`,
      click: () => update({ selected: table.fullName }),
    },
    kindIcon(table),
    clippedName(table.name),
    html("span", { class: "place" }, badgesOf(table), html("span", {}, table.dataset)),
  );
}

/**
 * @param {State} state
 * @param {Table} table
 */
function columnToggle({ view, update }, table) {
  if (table.children.length === 0) return undefined;
  const open = view.open.includes(table.fullName);
  return html(
    "button",
    {
      class: "toggle",
      title: open ? "Hide columns" : "Show columns",
      "aria-label": `${count(table.children.length, "column")} of ${table.name}`,
      "aria-expanded": open,
      "data-key": `columns ${table.fullName}`,
      click: () => update({ open: toggled(view.open, table.fullName) }),
    },
    icon("column"),
    html("span", {}, number(table.children.length)),
    icon("chevron"),
  );
}

/**
 * Makes the button that reveals more neighbours, and once there are no more takes them back.
 * @param {State} state
 * @param {Table} table
 * @param {Direction} direction
 * @param {number} hidden
 */
function expander({ view, update }, table, direction, hidden) {
  const key = expansionKey(direction, table);
  if (hidden === 0 && !view.expanded.includes(key)) return undefined;
  const label = hidden ? `Expand ${direction}: ${count(hidden, "more table")}` : `Collapse ${direction}`;
  return html(
    "button",
    {
      class: `expander ${direction}`,
      title: label,
      "aria-label": label,
      "data-key": key,
      click: () => update({ expanded: hidden ? [...view.expanded, key] : toggled(view.expanded, key) }),
    },
    hidden ? `+${number(hidden)}` : "−",
  );
}
