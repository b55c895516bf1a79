// Starts the page. Every change goes one way: a new view, the state derived from it, then a redraw.

import { drawCatalog } from "./js/catalog.js";
import { drawCode } from "./js/code.js";
import { drawControls, listenToControls } from "./js/controls.js";
import { detailsPanel } from "./js/details.js";
import { byId, fill, keepingFocus } from "./js/dom.js";
import { shortName } from "./js/format.js";
import { Graph } from "./js/graph.js";
import { focusContent, listenToKeys } from "./js/keyboard.js";
import { drawList } from "./js/list.js";
import { Model } from "./js/model.js";
import { assetName } from "./js/names.js";
import { listenToSearch } from "./js/searchbox.js";
import { deriveState } from "./js/state.js";
import { drawNotices, drawStatus } from "./js/status.js";
import { summaryPanel } from "./js/summary.js";
import { startTheme } from "./js/theme.js";
import { parseView, viewLink, withRoot } from "./js/view.js";
/** @import { State, Update } from "./js/state.js" */
/** @import { Viewport } from "./js/viewport.js" */

function main() {
  startTheme();
  const model = new Model(JSON.parse(byId("data").textContent));
  const graph = new Graph();
  const title = document.title;
  const currentView = () => parseView(location.hash).view;
  /** @type {State | undefined} */
  let state;
  /** @type {Map<string, Viewport["position"]>} how each graph was last seen, by its link, for Back and Forward */
  const positions = new Map();

  function redraw() {
    const before = state;
    const now = (state = deriveState(model, location.hash, update, before));
    document.title = now.root ? `${shortName(now.root)} · ${title}` : title;
    if (before?.tab === "graph") positions.set(viewLink(before.view), graph.viewport.position);
    keepingFocus(() => drawPage(now, graph), focusContent);
    if ((now.selected ?? now.root) !== (before?.selected ?? before?.root)) byId("panel").scrollTop = 0;
  }

  /** @type {Update} */
  function update(change) {
    const [before, after] = [currentView(), { ...currentView(), ...change }];
    if (viewLink(after) === viewLink(before)) return;
    if (after.selected !== before.selected) Object.assign(after, { action: "", at: "" });
    // Back goes to the previous root, not through every click.
    history[after.root === before.root ? "replaceState" : "pushState"](VISITED, "", viewLink(after));
    redraw();
  }

  /** Follows a link, or goes back or forward to an entry of the history. */
  function navigate() {
    const position = history.state === VISITED && positions.get(viewLink(currentView()));
    history.replaceState(VISITED, "");
    redraw();
    if (position) graph.viewport.position = position;
  }

  listenToControls(graph, update);
  listenToKeys(graph, update);
  listenToSearch(model, (asset) => {
    update(withRoot(currentView(), assetName(asset)));
    focusContent();
  });
  addEventListener("hashchange", navigate);
  navigate();
}

const VISITED = "visited";

/**
 * @param {State} state
 * @param {Graph} graph
 */
function drawPage(state, graph) {
  const { tab, root, selected, answer, scene } = state;
  const subject = selected ?? root;
  const pane = tab !== "list" ? tab : root ? "list" : "catalog";
  for (const id of ["graph", "list", "sql", "catalog"]) byId(id).hidden = id !== pane;
  byId("panel").classList.toggle("wide", Boolean(state.model.change));
  drawControls(state);
  drawNotices(state);

  if (scene && pane === "graph") {
    drawStatus(state, scene);
    graph.draw(state, scene);
  } else if (subject && pane === "sql") {
    drawCode(state, subject);
  } else if (answer) {
    drawList(state, answer);
  } else {
    drawCatalog(state);
  }
  fill(byId("panel"), subject ? detailsPanel(state, subject) : summaryPanel(state));
}

main();
