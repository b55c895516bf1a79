// The graph tab: turns a scene into cards and edges, and keeps the picture steady as it changes.

import { isTable } from "./asset.js";
import { card, cardSize, HEADING_HEIGHT } from "./card.js";
import { ColumnList } from "./columns.js";
import { byId, fill, svg } from "./dom.js";
import { drawEdges } from "./edges.js";
import { flowClass, flowsWithin } from "./flows.js";
import { layOut } from "./layout.js";
import { findAssets } from "./names.js";
import { withRoot } from "./view.js";
import { LEGIBLE_SCALE, OUTLINE_SCALE, Viewport } from "./viewport.js";
import { follows } from "./walk.js";
/** @import { Asset, Table } from "./asset.js" */
/** @import { ListMemory } from "./columns.js" */
/** @import { Wire } from "./edges.js" */
/** @import { Box, Layout } from "./layout.js" */
/** @import { Flow } from "./model.js" */
/** @import { Scene } from "./scene.js" */
/** @import { State } from "./state.js" */

const TABLE_GAP = 52;
const LABELLED_GAP = 96;
const DETOUR_CLEARANCE = 9;

/**
 * What is on the screen.
 * @typedef {object} Drawing
 * @property {State} state
 * @property {Layout} layout
 * @property {Map<Table, ColumnList>} lists
 * @property {Flow[]} traced the links of the scene
 * @property {Flow[]} detail the column flows behind the links between open tables
 */

export class Graph {
  viewport = new Viewport(byId("canvas"), byId("world"));
  #edges = svg("svg", { class: "edges", "aria-hidden": true });
  /** @type {Drawing | undefined} */
  #drawing;
  /** @type {Map<Table, ListMemory>} */
  #memories = new Map();
  /** @type {Asset | undefined} */
  #hovered;
  /** @type {Table | undefined} the card last used, which keeps its place on the screen */
  #anchor;
  /** @type {{ name: string, root: Asset | undefined } | undefined} what the first click of a double-click was on */
  #clicked;

  constructor() {
    const { frame } = this.viewport;
    frame.addEventListener("pointerover", ({ target }) => this.#hover(this.#assetAt(target)));
    frame.addEventListener("pointerleave", () => this.#hover(undefined));
    frame.addEventListener("click", (event) => this.#click(event), { capture: true });
    new ResizeObserver(() => this.#resized()).observe(frame);
    frame.addEventListener("focusin", ({ target }) => {
      if (!(target instanceof Element) || target === frame || !target.matches(":focus-visible")) return;
      this.viewport.show(target);
      this.#hover(this.#assetAt(target));
    });
  }

  /**
   * @param {State} state
   * @param {Scene} scene
   */
  draw(state, scene) {
    const before = this.#drawing;
    if (before?.state.root !== state.root) this.#memories.clear();
    this.#hovered = undefined;

    const lists = new Map(Array.from(scene.tables, ([table, { traced }]) => [table, this.#list(state, table, traced)]));
    // That a table's settings name its own column is in the panel. As an edge it would be a loop.
    const traced = [...scene.links].filter((link) => flowClass(link) !== "use" || link.from.table !== link.to);
    const filters = { exactOnly: state.view.kind === "copy", rows: state.view.rows };
    const detail = traced
      .filter(
        (link) => flowClass(link) === "table" && lists.get(link.from.table)?.open && lists.get(link.to.table)?.open,
      )
      .flatMap(flowsWithin)
      .filter(({ kind, from, to }) => kind !== "USE" && follows(filters, kind, from, to));
    const sizes = new Map(Array.from(lists, ([table, list]) => [table, cardSize(list)]));
    const gap = detail.length > 0 || traced.some(({ from }) => from.path) ? LABELLED_GAP : TABLE_GAP;
    const layout = layOut(sizes, traced, gap, before?.layout);
    this.#drawing = { state, layout, lists, traced, detail };

    const cards = new Map();
    for (const [table, entry] of scene.tables) {
      const { x, y, width, height } = boxOf(layout, table);
      const element = card(state, table, entry, /** @type {ColumnList} */ (lists.get(table)));
      Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
      cards.set(table, element);
    }
    // The document's order is the Tab key's, so it follows the picture.
    const ordered = [...layout.boxes].sort(([, a], [, b]) => a.x - b.x || a.y - b.y);
    fill(
      this.viewport.world,
      this.#edges,
      ordered.map(([table]) => cards.get(table)),
    );
    this.viewport.world.classList.toggle("highlighting", state.path.size > 0);
    this.viewport.world.classList.toggle("of-tables", !hasRows(this.#drawing));
    for (const list of lists.values()) list.restoreScroll();
    this.#drawEdges();
    this.#aim(before, this.#drawing, cards);
  }

  /** Shows the whole graph. */
  fit() {
    if (this.#drawing) this.viewport.fit(this.#drawing.layout.bounds);
  }

  /**
   * A double-click makes the root what its first click was on, though that click may have moved the picture.
   * @param {MouseEvent} event
   */
  #click(event) {
    const state = this.#drawing?.state;
    const { target, detail } = event;
    if (state && this.#clicked && detail > 1) {
      event.stopPropagation();
      if (state.root === this.#clicked.root) state.update(withRoot(state.view, this.#clicked.name));
      return;
    }
    const name = target instanceof Element && target.closest(".title, .column") && nameAt(target);
    this.#clicked = name ? { name, root: state?.root } : undefined;
    this.#anchor = this.#assetAt(target)?.table;
  }

  /** Frames the picture for the new size, or if the user has moved it, only keeps the root in sight. */
  #resized() {
    if (!this.#drawing || !this.viewport.takeResize()) return;
    const root = this.viewport.world.querySelector(".card.selected") ?? this.viewport.world.querySelector(".card.root");
    if (!this.viewport.moved) this.#frame(this.#drawing);
    else if (root) this.viewport.show(root);
  }

  /** @param {Drawing} drawing */
  #frame(drawing) {
    const { state, layout } = drawing;
    const centre = (state.root && (state.selected ?? state.root).table) || undefined;
    const box = (centre && layout.boxes.get(centre)) ?? { ...layout.bounds, width: 0 };
    this.viewport.frameAround(layout.bounds, box, hasRows(drawing) ? LEGIBLE_SCALE : OUTLINE_SCALE);
  }

  /**
   * After a click on a card, keeps that card where it was and shows what the click added.
   * After a change to the root or the filters, frames the new picture.
   * @param {Drawing | undefined} before
   * @param {Drawing} now
   * @param {Map<Table, Element>} cards
   */
  #aim(before, now, cards) {
    const { state, layout } = now;
    const { viewport } = this;
    const anchor = this.#anchor;
    this.#anchor = undefined;
    const was = anchor && before?.state.root === state.root && before?.layout.boxes.get(anchor);
    const is = anchor && layout.boxes.get(anchor);
    if (anchor && was && is) {
      viewport.pan((was.x - is.x) * viewport.scale, (was.y - is.y) * viewport.scale);
      const added = [...cards.keys()].filter((table) => !before?.layout.boxes.has(table));
      if (added.length > 0 || is.height > was.height) {
        viewport.makeLegible(is, hasRows(now) ? LEGIBLE_SCALE : OUTLINE_SCALE);
        viewport.gather(layout.bounds);
        viewport.show(...[anchor, ...added].flatMap((table) => cards.get(table) ?? []));
      }
    } else if (!before || before.state.root !== state.root || before.layout !== layout) {
      this.#frame(now);
    }
  }

  /**
   * @param {State} state
   * @param {Table} table
   * @param {Set<Asset>} traced
   */
  #list(state, table, traced) {
    const wasOpen = this.#drawing?.lists.get(table)?.open;
    const kept = wasOpen === state.view.open.includes(table.fullName) && this.#memories.get(table);
    const memory = kept || { filter: "" };
    this.#memories.set(table, memory);
    return new ColumnList(state, table, traced, memory, () => this.#drawEdges());
  }

  /** @param {EventTarget | null} target */
  #assetAt(target) {
    const name = target instanceof Element && nameAt(target);
    return name && this.#drawing ? findAssets(this.#drawing.state.model, name).at(0) : undefined;
  }

  /** @param {Asset | undefined} asset */
  #hover(asset) {
    if (asset === this.#hovered) return;
    this.#hovered = asset;
    this.#drawEdges();
  }

  #drawEdges() {
    const drawing = this.#drawing;
    if (!drawing) return;
    const wires = [
      drawing.traced.map((link) => wire(drawing, link)),
      drawing.detail.map((link) => wire(drawing, link)).filter(({ inSight }) => inSight),
    ].flat();
    /** @param {Flow} link */
    const hovered = ({ from, to }) => from === this.#hovered || to === this.#hovered;
    fill(this.#edges, drawEdges(drawing.state, wires, hovered));
  }
}

/** @param {Element} element */
function nameAt(element) {
  return element.closest("[data-name]")?.getAttribute("data-name");
}

/** @param {Drawing} drawing */
function hasRows({ lists }) {
  return [...lists.values()].some(({ height }) => height > 0);
}

/**
 * @param {Drawing} drawing
 * @param {Flow} link
 * @returns {Wire}
 */
function wire({ layout, lists }, link) {
  const [from, to] = [link.from, link.to].map((end) => {
    const box = boxOf(layout, end.table);
    const row = lists.get(end.table)?.anchor(end);
    const y = box.y + (row ? HEADING_HEIGHT + row.y : HEADING_HEIGHT / 2);
    return { box, y, inSight: isTable(end) || Boolean(row?.inSight) };
  });
  const lanes = layout.lanes(link.from.table, link.to.table);
  // A link that runs backwards first has to pass under its own cards.
  const [first, last] = [from.box, to.box].map((box) => ({ ...box, y: box.y + box.height + DETOUR_CLEARANCE }));
  const detour = from.box === to.box ? [first] : [first, ...lanes, last];
  return {
    link,
    start: { x: from.box.x + from.box.width, y: from.y },
    end: { x: to.box.x, y: to.y },
    lanes: to.box.x > from.box.x ? lanes : detour,
    inSight: from.inSight && to.inSight,
  };
}

/**
 * @param {Layout} layout
 * @param {Table} table a table of the scene
 */
function boxOf(layout, table) {
  return /** @type {Box} */ (layout.boxes.get(table));
}
