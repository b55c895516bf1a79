// Recent runs. A table's run is not shown as a success while an assertion on the table fails.

import { html } from "./dom.js";
import { capitalized, count, duration, utcTime } from "./format.js";
import { assetLink, callout, listSection } from "./widgets.js";
/** @import { Table } from "./asset.js" */
/** @import { Action, Run } from "./model.js" */
/** @import { State } from "./state.js" */

/**
 * Tells whether the latest run that came to a result failed.
 * @param {Action} action
 */
export function isFailing({ runs }) {
  return runs.find(({ state }) => state === "SUCCEEDED" || state === "FAILED")?.state === "FAILED";
}

/** @param {Table} table */
export function assertionsOf({ readers }) {
  return readers.filter(({ kind }) => kind === "assertion");
}

/**
 * Says what is wrong with a table's latest run and its assertions.
 * @param {State} state
 * @param {Table} table
 */
export function runAlerts({ view }, table) {
  const failing = assertionsOf(table).filter(isFailing);
  const latest = table.mainWriter?.runs.at(0)?.state ?? "SUCCEEDED";
  const outcome = latest === "FAILED" ? "failed" : `was ${latest.toLowerCase()}`;
  return [
    latest !== "SUCCEEDED" && callout(latest === "FAILED" ? "error" : "warning", `Its latest run ${outcome}.`),
    failing.length > 0 &&
      callout(
        "error",
        `It fails ${count(failing.length, "assertion")}.`,
        failing.map(({ asset }) => assetLink(view, asset)),
      ),
  ];
}

/** @param {Table} table */
export function runSection(table) {
  // An invocation's id starts with its time, which a run that never started has no other way to tell.
  const runs = table.writers
    .flatMap((action) => action.runs.map((run) => ({ run, action })))
    .sort((a, b) => b.run.invocation.localeCompare(a.run.invocation) || b.run.start - a.run.start);
  const checks = assertionsOf(table).flatMap((action) => action.runs);
  return listSection("Recent runs", runs, ({ run, action }) => {
    const failed = checks.filter(({ invocation, state }) => invocation === run.invocation && state === "FAILED");
    return [
      runEntry(run, failed.length),
      action !== table.mainWriter && html("p", { class: "remark by" }, `of ${action.asset.name}`),
    ];
  });
}

/**
 * @param {Run} run
 * @param {number} failedChecks
 */
export function runEntry({ invocation, state, start, seconds }, failedChecks = 0) {
  const hidesFailure = state === "SUCCEEDED" && failedChecks > 0;
  return html(
    "p",
    { class: "run", "data-state": hidesFailure ? "FAILED" : state, title: `Invocation ${invocation}` },
    html("span", { class: "state" }, hidesFailure ? `${count(failedChecks, "assertion")} failed` : capitalized(state)),
    start > 0 && html("time", {}, utcTime(new Date(start * 1000))),
    html("span", { class: "note" }, seconds < 0 ? "not started" : duration(seconds)),
  );
}
