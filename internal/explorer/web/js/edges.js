// Draws links as curves between cards or their rows, and labels those that there is room to label.

import { classes, svg } from "./dom.js";
import { flowClass, flowLabel } from "./flows.js";
import { assetName } from "./names.js";
/** @import { Box, Point } from "./layout.js" */
/** @import { Flow } from "./model.js" */
/** @import { State } from "./state.js" */

const ARROW_LENGTH = 6;
const TURN_WIDTH = 40;
const LABEL_HEIGHT = 18;
const LABEL_LETTER_WIDTH = 6.6;
const STRONGEST_FIRST = ["other", "copy", "table", "row", "use"];

/**
 * A link with the points that it joins and the lanes that it passes.
 * It is not in sight if the row at either end is scrolled away.
 * @typedef {{ link: Flow, start: Point, end: Point, lanes: Box[], inSight: boolean }} Wire
 */

/** @typedef {Point & { rise: number }} Spot a place for a label, on a bend that climbs or falls so far */

/**
 * @typedef {object} Edge
 * @property {Flow} link
 * @property {Record<string, boolean>} marks its classes
 * @property {boolean} raised whether it is on the path or under the pointer
 * @property {string} text
 * @property {Spot[]} spots
 */

/**
 * Returns the curves, and the labels to lay over all of them.
 * @param {State} state
 * @param {Wire[]} wires
 * @param {(link: Flow) => boolean} hovered
 */
export function drawEdges({ path, update }, wires, hovered) {
  // Links between the same two points, such as those of a folded record, share one edge.
  const bundles = Map.groupBy(wires, ({ start, end }) => [start.x, start.y, end.x, end.y].join());
  const edges = Array.from(bundles.values(), (bundle) => {
    const links = bundle.map(({ link }) => link);
    const [link] = STRONGEST_FIRST.flatMap((name) => links.filter((other) => flowClass(other) === name));
    /** @type {Record<string, boolean>} */
    const marks = {
      [flowClass(link)]: true,
      lit: links.some((other) => path.has(other)),
      hot: links.some(hovered),
      away: !bundle.some(({ inSight }) => inSight),
    };
    const text = flowClass(link) === "row" ? rowFlowsLabel(links) : flowLabel(link);
    return { link, marks, raised: marks.lit || marks.hot, text, end: bundle[0].end, ...curve(bundle[0]) };
  }).sort((a, b) => Number(a.raised) - Number(b.raised));

  const curves = edges.map(({ link, marks, text, end, d }) =>
    svg(
      "g",
      {
        class: classes({ edge: true, ...marks }),
        click: () => update({ selected: assetName(link.to) }),
      },
      svg("title", {}, `${assetName(link.from)}\n→ ${assetName(link.to)}\n${text}`.trim()),
      svg("path", { class: "reach", d }),
      svg("path", { class: "line", d }),
      svg("path", { class: "arrow", d: `M${end.x},${end.y}l${-ARROW_LENGTH},-3.5v7z` }),
    ),
  );
  return [curves, drawLabels(worthLabelling(edges))];
}

/**
 * Picks one label for each kind of edge that leaves a table, at the flattest edge that has room. A label
 * on every edge would hide the lines, whose style already tells their kind. Raised edges come first.
 * @param {Edge[]} edges
 */
function worthLabelling(edges) {
  const flows = edges.filter(({ marks }) => !marks.table && !marks.use && !marks.away);
  const alike = Map.groupBy(flows, ({ link, text, raised }) =>
    [link.from.table.id, text, raised && link.to.table.id].join(),
  );
  const picks = Array.from(alike.values(), (group) => ({
    ...group[0],
    spots: group.flatMap(({ spots }) => spots).sort((a, b) => a.rise - b.rise),
  }));
  return picks.sort((a, b) => Number(b.raised) - Number(a.raised));
}

/** @param {Flow[]} links */
function rowFlowsLabel(links) {
  const more = new Set(links.map(({ kind }) => kind)).size - 1;
  return flowLabel(links[0]) + (more ? ` +${more}` : "");
}

/**
 * Returns a wire's path, and the middles of its bends as places for a label.
 * @param {Wire} wire
 */
function curve({ start, end, lanes }) {
  const tip = { x: end.x - ARROW_LENGTH, y: end.y };
  let d = `M${start.x},${start.y}`;
  let at = start;
  /** @type {Spot[]} */
  const spots = [];
  /**
   * @param {Point} to
   * @param {number} leave how far to the right the curve heads at first
   * @param {number} arrive how far to the left it comes from
   */
  const bend = (to, leave = (to.x - at.x) / 2, arrive = leave) => {
    d += `C${at.x + leave},${at.y} ${to.x - arrive},${to.y} ${to.x},${to.y}`;
    spots.unshift({
      x: (at.x + to.x) / 2 + (3 / 8) * (leave - arrive),
      y: (at.y + to.y) / 2,
      rise: Math.abs(to.y - at.y),
    });
  };
  /** @param {Point} to */
  const runTo = (to) => {
    d += `H${to.x}`;
    at = to;
  };

  if (tip.x > start.x) {
    for (const { x, y, width } of lanes) {
      bend({ x, y });
      runTo({ x: x + width, y });
    }
    bend(tip);
  } else {
    // A link within a table, or one that closes a cycle, turns round and goes back.
    lanes.forEach(({ x, y, width }, i) => {
      if (i === 0) bend({ x: x + width, y }, TURN_WIDTH, -TURN_WIDTH);
      else bend({ x: x + width, y });
      runTo({ x, y });
    });
    bend(tip, -TURN_WIDTH, TURN_WIDTH);
  }
  return { d, spots };
}

/** @param {Edge[]} edges most deserving first */
function drawLabels(edges) {
  /** @type {Box[]} */
  const taken = [];
  return edges.map(({ marks, text, spots }) => {
    const width = text.length * LABEL_LETTER_WIDTH + 12;
    const box = spots
      .map(({ x, y }) => ({ x: x - width / 2, y: y - LABEL_HEIGHT / 2, width, height: LABEL_HEIGHT }))
      .find((candidate) => !taken.some((other) => overlap(candidate, other)));
    if (!box) return undefined;
    taken.push(box);
    return svg(
      "g",
      { class: classes({ label: true, ...marks }) },
      svg("rect", { ...box, rx: LABEL_HEIGHT / 2 }),
      svg("text", { x: box.x + width / 2, y: box.y + LABEL_HEIGHT / 2 }, text),
    );
  });
}

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlap(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;
}
