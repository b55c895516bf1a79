// Places cards from left to right, with dagre.

import dagre from "@dagrejs/dagre";
/** @import { Table } from "./asset.js" */
/** @import { Flow } from "./model.js" */

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ width: number, height: number }} Size
 * @typedef {Point & Size} Box
 * @typedef {ReturnType<typeof runDagre> & { key: string }} Layout
 */

const MOST_EDGES_ROUTED = 200;

/**
 * Returns the previous layout if it was made for the same cards and edges, as layout is the slow part of a redraw.
 * @param {Map<Table, Size>} sizes the least that each card needs
 * @param {Flow[]} links
 * @param {number} gap between columns of cards
 * @param {Layout | undefined} previous
 * @returns {Layout}
 */
export function layOut(sizes, links, gap, previous) {
  const nodes = Array.from(sizes, ([table, size]) => [table.id, size]);
  const key = JSON.stringify([gap, nodes, links.map(({ from, to }) => [from.id, to.id])]);
  return previous?.key === key ? previous : { key, ...runDagre(sizes, links, gap) };
}

/**
 * @param {Map<Table, Size>} sizes
 * @param {Flow[]} links
 * @param {number} gap
 */
function runDagre(sizes, links, gap) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", ranksep: gap, nodesep: 20, edgesep: 10 });
  for (const [table, size] of sizes) graph.setNode(nodeName(table), { ...size });
  for (const { from, to } of links) {
    if (from.table !== to.table) graph.setEdge(nodeName(from.table), nodeName(to.table), {});
  }
  if (graph.edgeCount() > MOST_EDGES_ROUTED) dropShortcuts(graph);
  dagre.layout(graph);

  /** @type {Map<number, number>} the width of each column of cards, by its centre */
  const widths = new Map();
  for (const table of sizes.keys()) {
    const { x, width } = graph.node(nodeName(table));
    widths.set(x, Math.max(widths.get(x) ?? 0, width));
  }
  /**
   * Makes a box as wide as the column that it stands in.
   * @param {Point & { height?: number }} centre
   * @returns {Box}
   */
  const boxAround = ({ x, y, height = 0 }) => {
    const width = widths.get(x) ?? 0;
    return { x: Math.round(x - width / 2), y: Math.round(y - height / 2), width, height };
  };

  return {
    boxes: new Map(Array.from(sizes.keys(), (table) => [table, boxAround(graph.node(nodeName(table)))])),
    bounds: { x: 0, y: 0, width: graph.graph().width, height: graph.graph().height },
    /**
     * Returns the gaps by which an edge gets through the columns of cards between two tables.
     * @param {Table} from
     * @param {Table} to
     */
    lanes(from, to) {
      /** @type {Point[]} */
      const points = graph.edge(nodeName(from), nodeName(to))?.points.slice(1, -1) ?? [];
      return points.filter(({ x }) => widths.has(x)).map(boxAround);
    },
  };
}

/**
 * Routing long edges is what takes dagre seconds in a dense graph. An edge from a to c adds nothing
 * to the order of the cards if a also leads to c through b, so it can be drawn without a route.
 * @param {InstanceType<typeof dagre.graphlib.Graph>} graph
 */
function dropShortcuts(graph) {
  const shortcuts = graph.edges().filter(({ v, w }) => graph.successors(v)?.some((via) => graph.hasEdge(via, w)));
  for (const edge of shortcuts) graph.removeEdge(edge);
}

/** @param {Table} table */
function nodeName(table) {
  return `t${table.id}`;
}
