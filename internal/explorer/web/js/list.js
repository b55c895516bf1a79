// The list tab: a sortable table of the trace.

import { downloadCSV } from "./csv.js";
import { byId, classes, fill, html, icon } from "./dom.js";
import { count, number } from "./format.js";
import { listing, warningRows } from "./listings.js";
import { assetName } from "./names.js";
import { depthNote, nothingFound } from "./status.js";
import { withRoot } from "./view.js";
import { environmentChip, wrappable } from "./widgets.js";
/** @import { Answer } from "./answer.js" */
/** @import { Asset } from "./asset.js" */
/** @import { ListRow } from "./listings.js" */
/** @import { State } from "./state.js" */
/** @import { Step } from "./trace.js" */

const ROWS_PER_PAGE = 200;

/**
 * @param {State} state
 * @param {Answer} answer
 */
export function drawList(state, answer) {
  const { view, selected } = state;
  const { headings, rows, total } = listing(answer, view);
  const body = html("tbody");
  const more = html("button", { class: "more", click: () => showMore(ROWS_PER_PAGE)?.focus() });

  /**
   * Returns the first row that it adds.
   * @param {number} n
   */
  function showMore(n) {
    const shown = body.rows.length;
    body.append(...rows.slice(shown, shown + n).map((row) => listRow(state, headings, row)));
    const rest = rows.length - body.rows.length;
    fill(more, `Show ${Math.min(rest, ROWS_PER_PAGE)} more of ${number(rest)}`).hidden = rest === 0;
    return body.rows.item(shown);
  }
  const selectedAt = rows.findIndex(({ steps }) => steps[0].far === selected);
  showMore(ROWS_PER_PAGE * Math.ceil((selectedAt + 2) / ROWS_PER_PAGE));

  const cells = headings.map((heading) => listHeading(state, heading));
  const table = html(
    "table",
    { "aria-label": `Lineage of ${assetName(answer.root)}` },
    html("thead", {}, html("tr", {}, cells)),
    body,
  );
  const nothing = total > 0 ? "No row matches the filter." : `${nothingFound(answer)}.`;
  fill(byId("list-body"), table, more, rows.length === 0 && html("p", { class: "nothing" }, nothing));
  // One row is in the Tab key's order, and the arrows reach the others.
  body.rows.item(Math.max(selectedAt, 0))?.setAttribute("tabindex", "0");
  body.rows.item(selectedAt)?.scrollIntoView({ block: "nearest" });

  const size = rows.length < total ? `${number(rows.length)} of ${count(total, "row")}` : count(total, "row");
  fill(byId("list-count"), html("span", { class: "size" }, size), depthNote(state, answer));
  byId("export").onclick = () =>
    downloadCSV(fileName(answer.root, view.list), [
      headings,
      ...rows.map((row) => row.cells),
      ...warningRows(answer, headings),
    ]);
}

/**
 * @param {Asset} root
 * @param {string} list
 */
function fileName({ table, path }, list) {
  const name = [table.dataset, table.name, path].filter(Boolean).join(".");
  return `${name.replace(/[^\p{L}\p{N}_.]+/gu, "_")}-${list}.csv`;
}

/**
 * @param {State} state
 * @param {string} heading
 */
function listHeading({ view, update }, heading) {
  const order = { [heading]: "ascending", [`-${heading}`]: "descending" }[view.sort];
  const sort = () => update({ sort: view.sort === heading ? `-${heading}` : heading });
  return html(
    "th",
    { scope: "col", "aria-sort": order, "data-heading": heading },
    html("button", { "data-key": `sort ${heading}`, click: sort }, heading, icon("chevron")),
  );
}

/**
 * @param {State} state
 * @param {string[]} headings
 * @param {ListRow} row
 */
function listRow({ view, update, selected, path }, headings, { steps, cells }) {
  const [{ far, near, direction }] = steps;
  const name = assetName(far);
  const select = () => update({ selected: name });
  return html(
    "tr",
    {
      class: classes({ selected: far === selected, lit: path.has(far) && path.has(near) }),
      tabindex: -1,
      "data-key": `row ${direction} ${near.id} ${far.id}`,
      click: select,
      dblclick: () => update(withRoot(view, name)),
      keydown: (event) => event instanceof KeyboardEvent && event.key === "Enter" && select(),
    },
    cells.map((cell, i) => listCell(headings[i], String(cell), steps[0])),
  );
}

/**
 * A table's name has its environment beside it, or rows from prod and staging would look alike.
 * @param {string} heading
 * @param {string} text
 * @param {Step} step
 */
function listCell(heading, text, { far, from, to }) {
  const named = { Entity: far, "Source FQN": from, "Target FQN": to }[heading];
  const value = html("span", { class: "value" }, heading.endsWith("FQN") ? wrappable(text) : text);
  return html("td", { "data-heading": heading }, value, named && environmentChip(named));
}
