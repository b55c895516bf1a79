// The SQL tab: an action's compiled SQL with numbered lines, and the part that makes the chosen column marked.

import { isTable } from "./asset.js";
import { byId, fill, html } from "./dom.js";
import { shortName, shortPlaceName } from "./format.js";
import { styled, tokensOf } from "./highlight.js";
import { findAssets } from "./names.js";
import { recipeOf } from "./recipe.js";
import { viewLink } from "./view.js";
import { environmentChip, kindIcon } from "./widgets.js";
/** @import { Asset } from "./asset.js" */
/** @import { Action, Place, Range } from "./model.js" */
/** @import { State } from "./state.js" */

/** @typedef {{ start: number, end: number, current: boolean, place: Place }} Mark in UTF-16 code units */

/**
 * @param {State} state
 * @param {Asset} subject
 */
export function drawCode(state, subject) {
  const { model, view } = state;
  const made = isTable(subject) ? [] : recipeOf(subject).made;
  const steps = made.flatMap((column) => model.calculationsOf(column));
  /** @param {Range | undefined} range */
  const isAt = (range) => view.at === `${range?.part}:${range?.start}`;
  // Of the table's filters and joins, only the one that was asked for is marked.
  const chosen = model.calculationsOf(subject.table).filter(({ range }) => isAt(range));
  const ranges = [...steps, ...chosen].flatMap(({ range, place }) => (range ? { ...range, place } : []));
  const [named] = findAssets(model, view.action);
  const asked = named?.table.writers.filter(({ asset }) => asset === named) ?? [];
  const { mainWriter, writers } = subject.table;
  const actions = [...new Set([mainWriter, ...writers, ...ranges.map(({ action }) => action), ...asked])]
    .filter((action) => action !== undefined)
    .filter(({ sql }) => sql.length > 0);
  const shown = actions.find((action) => asked.includes(action)) ?? actions.at(0);

  fill(
    byId("code-actions"),
    actions.map((action) => actionLink(state, action, action === shown)),
  );
  byId("code-actions").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  if (!shown) {
    fill(byId("code"), html("p", { class: "nothing" }, `No SQL of this project builds ${subject.table.name}.`));
    return;
  }
  const parts = shown.sql.map(({ name, text }) => {
    const marks = ranges
      .filter((range) => range.action === shown && range.part === name)
      .map((range) => ({ ...inCodeUnits(text, range), current: isAt(range), place: range.place }));
    const remark = marks.length > 0 && !isTable(subject) && ` · marked: what makes ${shortName(subject)}`;
    const heading = html("h2", {}, shown.file, html("span", { class: "remark" }, `compiled ${name}`, remark));
    return [heading, numbered(text, marks)];
  });
  const code = fill(byId("code"), parts);
  code.scrollTo(0, 0);
  (code.querySelector("mark.current") ?? code.querySelector("mark"))?.scrollIntoView({ block: "center" });
}

/**
 * @param {State} state
 * @param {Action} action
 * @param {boolean} current
 */
function actionLink({ view }, { asset }, current) {
  const href = viewLink({ ...view, action: asset.fullName, at: "" });
  const attributes = { href, title: asset.fullName, "aria-current": current, "data-key": `code ${asset.fullName}` };
  return html("a", attributes, kindIcon(asset), html("span", { class: "name" }, asset.name), environmentChip(asset));
}

/**
 * Turns a range of bytes into one of a JavaScript string.
 * @param {string} text
 * @param {Range} range
 */
function inCodeUnits(text, { start, end }) {
  const bytes = new TextEncoder().encode(text);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return { start: decoder.decode(bytes.subarray(0, start)).length, end: decoder.decode(bytes.subarray(0, end)).length };
}

/**
 * Lays SQL out as lines. Blank ones at either end are left out, and the rest keep their numbers.
 * Where a mark starts, the line also has its place in the source file.
 * @param {string} sql
 * @param {Mark[]} marks
 */
function numbered(sql, marks) {
  const edges = new Set(marks.flatMap(({ start, end }) => [start, end]));
  const lines = [html("span")];
  for (const token of tokensOf(sql)) {
    for (let start = token.start, end = start; start < token.end; start = end) {
      if (sql[end++] === "\n") {
        lines.push(html("span"));
        continue;
      }
      while (end < token.end && sql[end] !== "\n" && !edges.has(end)) end++;
      const piece = styled(sql.slice(start, end).replace("\r", ""), token.style);
      const around = marks.filter((mark) => mark.start <= start && start < mark.end);
      const source = around.find((mark) => mark.start === start && mark.place.line > 0 && !mark.place.part);
      if (source) lines.at(-1)?.setAttribute("data-source", shortPlaceName(source.place));
      const current = around.some((mark) => mark.current);
      lines.at(-1)?.append(around.length > 0 ? html("mark", { class: current && "current" }, piece) : piece);
    }
  }
  /** @param {Element} line */
  const hasText = (line) => line.textContent.trim() !== "";
  const rows = lines.map((line, i) => html("div", { class: "line", "data-line": i + 1 }, line));
  return html("div", { class: "lines" }, rows.slice(lines.findIndex(hasText), lines.findLastIndex(hasText) + 1));
}
