// Says how much an answer holds, how much of that is drawn, and what it may lack.

import { byId, fill, html } from "./dom.js";
import { census, count, counted, number } from "./format.js";
import { gapCause } from "./gaps.js";
import { MOST_TABLES_DRAWN_WHOLE } from "./scene.js";
import { assetLink, callout, shortList } from "./widgets.js";
import { tablesOf } from "./asset.js";
/** @import { Answer } from "./answer.js" */
/** @import { Scene } from "./scene.js" */
/** @import { State } from "./state.js" */
/** @import { View } from "./view.js" */

/**
 * Fills the bar below the graph. Like the list and the panel, it counts what is within the depth, without the root.
 * @param {State} state
 * @param {Scene} scene
 */
export function drawStatus(state, scene) {
  const { model, answer } = state;
  if (!answer) {
    const drawn = [...scene.tables.keys()].filter(({ stored }) => stored).length;
    const all = model.tables.length;
    const size = drawn < all ? `${number(drawn)} of ${count(all, "table")}` : count(all, "table");
    fill(
      byId("status"),
      html("span", { class: "size" }, size),
      drawn < all && offer(state, "List all", { tab: "list" }),
    );
    return;
  }
  const assets = answer.sides.flatMap(({ trace }) => [...trace.assets().keys()]);
  const tables = [...tablesOf(assets)];
  const missing = tables.filter((table) => !scene.tables.has(table)).length;
  const drawable = tables.length < MOST_TABLES_DRAWN_WHOLE && !state.view.whole;
  const least = answer.gaps.length > 0 ? "At least " : "";
  fill(
    byId("status"),
    html("span", { class: "size" }, assets.length > 0 ? least + counted(census(assets)) : nothingFound(answer)),
    depthNote(state, answer),
    missing > 0 &&
      html(
        "span",
        { class: "undrawn" },
        `${count(missing, "table")} not drawn`,
        drawable ? offer(state, "Draw all", { whole: true }) : offer(state, "List all", { tab: "list" }),
      ),
  );
}

/**
 * Words an empty answer. It is "No flows" only if that is certain.
 * @param {Answer} answer
 */
export function nothingFound({ gaps, hints, sides }) {
  if (gaps.length > 0) return "No flow was found, but there may be some";
  if (hints.some((hint) => hint.offer)) return "No flow passes the filters";
  return sides.length > 1 ? "No flows" : `No flows ${sides[0].trace.direction}`;
}

/**
 * @param {State} state
 * @param {Answer} answer
 */
export function depthNote(state, { sides }) {
  const more = offer(state, "Go deeper", { depth: "all" });
  return sides.some(({ goesOn }) => goesOn) && html("span", {}, `up to depth ${state.view.depth}`, more);
}

/**
 * @param {State} state
 * @param {string} label
 * @param {Partial<View>} change
 */
function offer({ update }, label, change) {
  return html("button", { class: "more", click: () => update(change) }, label);
}

/**
 * Fills the space above the graph and the list with what a user must know before trusting them.
 * @param {State} state
 */
export function drawNotices(state) {
  const { view, problems, tab } = state;
  const { gaps = [], hints = [] } = (tab !== "sql" && state.answer) || {};
  const rest = gaps.length > 1 ? ` The panel lists all ${count(gaps.length, "gap")}.` : "";
  fill(
    byId("notices"),
    problems.map(({ text, choices }) =>
      callout("error", text, choices && shortList(choices, (asset) => assetLink(view, asset), 4)),
    ),
    gaps.length > 0 && callout("warning", html("b", {}, "This trace may stop short. "), gapCause(gaps[0]), rest),
    hints.length > 0 &&
      callout(
        "info",
        hints.map((hint) =>
          html("span", { class: "hint" }, hint.text, hint.offer && offer(state, hint.offer.label, hint.offer.change)),
        ),
      ),
  );
}
