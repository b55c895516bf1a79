// Gaps in the panels: what each reason means and what to do, as docs/gaps.md says, and where it applies.

import { html } from "./dom.js";
import { hidesLineage } from "./doubts.js";
import { placeName } from "./format.js";
import { assetLink, phrase, section, shortList } from "./widgets.js";
/** @import { Gap, Reason } from "./model.js" */
/** @import { State } from "./state.js" */

/**
 * Makes a section that stands out for the gaps that hide lineage, and a closed one for those that are expected.
 * @param {State} state
 * @param {Gap[]} gaps
 */
export function gapSections(state, gaps) {
  const hiding = Map.groupBy(gaps, (gap) => hidesLineage(state.model, gap));
  return {
    hiding: gapSection(state, "Gaps that may hide lineage", hiding.get(true) ?? [], { tone: "warning" }),
    expected: gapSection(state, "Expected gaps", hiding.get(false) ?? [], { open: false, tone: "quiet-section" }),
  };
}

/**
 * @param {State} state
 * @param {string} title
 * @param {Gap[]} gaps
 * @param {{ open?: boolean, tone: string }} options
 */
function gapSection(state, title, gaps, options) {
  const groups = Array.from(
    Map.groupBy(gaps, ({ reason }) => reason),
    ([reason, all]) =>
      html(
        "div",
        { class: "group" },
        html("p", { class: "reason" }, reason),
        explanation(state.model.reasons[reason]),
        shortList(all, (gap) => gapEntry(state, gap), 3),
      ),
  );
  return gaps.length > 0 && section(title, groups, { ...options, count: gaps.length });
}

/** @param {Reason} reason */
function explanation({ meaning, remedy }) {
  return [
    html("p", { class: "meaning" }, phrase(meaning)),
    remedy.join("") && html("p", { class: "remedy" }, html("b", {}, "What to do: "), phrase(remedy)),
  ];
}

/**
 * @param {State} state
 * @param {Gap} gap
 */
function gapEntry({ view }, { action, detail, place, count = 0 }) {
  const where = [place?.line && placeName(place), count > 1 && `${count} places`].filter(Boolean).join("; ");
  return html(
    "div",
    { class: "entry" },
    action && assetLink(view, action.asset),
    html("p", { class: "remark" }, detail, where && ` (${where})`),
  );
}

/** @param {Gap} gap */
export function gapCause({ action, detail, reason }) {
  return action ? `In ${action.asset.name}, ${detail} (${reason}).` : `${detail} (${reason}).`;
}
