// The fixed controls of page.html. A field that has a name holds the part of the view with that name.

import { byId, fill, html } from "./dom.js";
import { ZOOM_STEP } from "./keyboard.js";
import { DEFAULT_VIEW, viewLink } from "./view.js";
/** @import { Graph } from "./graph.js" */
/** @import { State, Update } from "./state.js" */
/** @import { View } from "./view.js" */

function viewFields() {
  return /** @type {NodeListOf<HTMLInputElement | HTMLSelectElement>} */ (
    document.querySelectorAll("input[name], select[name]")
  );
}

/**
 * @param {Graph} graph
 * @param {Update} update
 */
export function listenToControls(graph, update) {
  for (const field of viewFields()) {
    field.addEventListener("input", () => {
      const checkbox = field instanceof HTMLInputElement && field.type === "checkbox";
      update({ [field.name]: checkbox ? field.checked : field.value });
    });
  }
  addEventListener("pointerdown", (event) => {
    if (!event.composedPath().includes(byId("time-filter"))) byId("time-filter").removeAttribute("open");
  });
  byId("zoom-in").onclick = () => graph.viewport.zoom(ZOOM_STEP);
  byId("zoom-out").onclick = () => graph.viewport.zoom(1 / ZOOM_STEP);
  byId("fit").onclick = () => graph.fit();
  byId("panel-toggle").onclick = togglePanel;
  byId("share").onclick = copyLink;
}

/** @param {State} state */
export function drawControls({ model, view, update, tab, root, selected, scene }) {
  const depths = /** @type {HTMLSelectElement} */ (byId("depth"));
  if (![...depths.options].some(({ value }) => value === view.depth)) depths.add(html("option", {}, view.depth));
  for (const field of viewFields()) {
    const value = { ...view, tab }[/** @type {keyof View} */ (field.name)];
    if (field instanceof HTMLInputElement && field.type === "radio") field.checked = field.value === value;
    else if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = value === true;
    else if (field.value !== value) field.value = String(value);
  }
  const plain = { ...DEFAULT_VIEW, root: view.root, tab: view.tab };
  byId("reset").onclick = () => update(plain);
  byId("reset").toggleAttribute("disabled", viewLink(view) === viewLink(plain));
  byId("toolbar").hidden = !scene && tab !== "sql";
  byId("trace-filters").hidden = !root || tab === "sql";
  byId("sql-tab").hidden = !model.hasSQL || !(root || selected);
  byId("time-filter").hidden = !model.environments.some(({ hasRuns }) => hasRuns);
  fill(byId("time-range"), timeRange(view));
}

/** @param {View} view */
function timeRange({ since, until }) {
  if (since && until) return `${since} to ${until}`;
  return since ? `Since ${since}` : until ? `Until ${until}` : "Any time";
}

function togglePanel() {
  const hidden = byId("panel").toggleAttribute("hidden");
  byId("panel-toggle").ariaExpanded = String(!hidden);
}

async function copyLink() {
  const label = byId("share-label");
  try {
    await navigator.clipboard.writeText(location.href);
    label.textContent = "Copied";
  } catch {
    label.textContent = "Copy it from the address bar";
  }
  setTimeout(() => (label.textContent = "Copy link"), 2000);
}
