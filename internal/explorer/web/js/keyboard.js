// Keys for the whole page, and for moving about the graph.

import { byId } from "./dom.js";
/** @import { Graph } from "./graph.js" */
/** @import { Point } from "./layout.js" */
/** @import { Update } from "./state.js" */

export const ZOOM_STEP = 1.25;
const PAN_STEP = 80;

/** @type {Record<string, Point | undefined>} */
const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/**
 * @param {Graph} graph
 * @param {Update} update
 */
export function listenToKeys(graph, update) {
  /** @type {Record<string, (() => void) | undefined>} */
  const commands = {
    "/": () => byId("search").focus(),
    "+": () => graph.viewport.zoom(ZOOM_STEP),
    "=": () => graph.viewport.zoom(ZOOM_STEP),
    "-": () => graph.viewport.zoom(1 / ZOOM_STEP),
    0: () => graph.fit(),
    Escape: () => update({ selected: "" }),
  };
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof HTMLElement)) return;
    const arrow = graph.viewport.frame.contains(target) ? ARROWS[key] : undefined;
    const typing = target.matches("input:not([type=radio], [type=checkbox]), select");
    const stops = ARROWS[key]?.y && !typing ? listStops(target) : [];

    if (key === "Escape" && closeTimeFilter()) return;
    if (typing && !arrow?.y) return;
    if (stops.length > 0) stops[stops.indexOf(target) + (ARROWS[key]?.y ?? 0)]?.focus();
    else if (arrow && event.shiftKey) graph.viewport.pan(-arrow.x * PAN_STEP, -arrow.y * PAN_STEP);
    else if (arrow) moveFocus(target, arrow);
    else if (commands[key]) commands[key]();
    else return;
    event.preventDefault();
  });
}

/** Closes the time filter, and tells whether it was open. */
function closeTimeFilter() {
  if (!byId("time-filter").hasAttribute("open")) return false;
  byId("time-filter").removeAttribute("open");
  byId("time-range").focus();
  return true;
}

/**
 * Returns what the arrows move between, if an element is in a list.
 * @param {HTMLElement} element
 */
function listStops(element) {
  const stops = element.closest("#list-body tbody, .items")?.querySelectorAll("tr, a, button") ?? [];
  return /** @type {HTMLElement[]} */ ([...stops]);
}

/** Gives the focus to the root, or else to the start of what is shown. */
export function focusContent() {
  const selectors = [".card.root .title", "#canvas", "#list-body [tabindex='0']", "#list-body", "#code", "#catalog a"];
  const target = selectors.map((selector) => document.querySelector(selector)).find((each) => each?.checkVisibility());
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
}

/**
 * Up and down go through a card's rows, and left and right fold a record. Otherwise an arrow
 * goes to the nearest card that way.
 * @param {HTMLElement} from
 * @param {Point} arrow
 */
function moveFocus(from, arrow) {
  const here = from.closest(".card");
  if (!here) return focusTitle(document.querySelector(".card.root") ?? document.querySelector(".card"));

  const fold = from.closest(".row")?.querySelector(".fold");
  if (arrow.x && fold instanceof HTMLElement && fold.ariaExpanded === String(arrow.x < 0)) return fold.click();

  const stops = [...here.querySelectorAll(".title, input, .column")];
  const next = arrow.y ? stops[Math.max(stops.indexOf(from), 0) + arrow.y] : undefined;
  if (next instanceof HTMLElement) return next.focus();
  focusTitle(nearestCard(here, arrow));
}

/**
 * @param {Element} from
 * @param {Point} arrow
 */
function nearestCard(from, arrow) {
  const origin = from.getBoundingClientRect();
  const candidates = Array.from(document.querySelectorAll(".card"), (element) => {
    const { x, y } = element.getBoundingClientRect();
    const ahead = (x - origin.x) * arrow.x + (y - origin.y) * arrow.y;
    // Any card of a nearer column beats those of the next.
    return { element, ahead, cost: Math.abs(x - origin.x) * 100 + Math.abs(y - origin.y) };
  });
  return candidates
    .filter(({ ahead }) => ahead > 1)
    .sort((a, b) => a.cost - b.cost)
    .at(0)?.element;
}

/** @param {Element | null | undefined} element a card */
function focusTitle(element) {
  element?.querySelector("button")?.focus();
}
