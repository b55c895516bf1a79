// Follows links breadth-first. This is lineage/trace/walk.go, and trace_test.go holds the two to the same answers.

import { isTable } from "./asset.js";
import { decidesRows, endsAtAction, KEEPS_FIELDS } from "./flows.js";
import { addTo } from "./records.js";
/** @import { Asset, Table } from "./asset.js" */
/** @import { Action, Direction, Link } from "./model.js" */

/**
 * @typedef {object} Options
 * @property {Direction} direction
 * @property {number} depth how many links to follow, which may be Infinity
 * @property {boolean} [exactOnly] follows a value only while it is copied
 * @property {boolean} [rows] follows every row flow
 * @property {boolean} [valuesOnly] follows no row flow, even into one column
 * @property {(action: Action) => boolean} [ran] keeps the links of some actions only
 */

/**
 * A link as a walk takes it, from near to far. Those are its ends, but for the column of a row flow that is taken
 * between two tables, and the record around a field. The kind WITHIN leads to a field, or to a table's rows.
 * @typedef {Link & { near: Asset, far: Asset, depth: number }} Hop
 */

// These end the one walk that has no end: round a cycle that copies a record into its own field.
const MAX_INFERRED_FIELDS = 20_000;
const MAX_NESTING = 15;

export class Walk {
  /** @type {Hop[]} nearest first */
  hops = [];
  /** Whether the option ran left a link out. */
  missedSome = false;

  #depth = 0;
  /** @type {Asset[]} */
  #next = [];
  /** @type {Set<Asset>} */
  #queued = new Set();
  /** @type {Set<Asset>} those whose own links have been taken */
  #left = new Set();
  /** @type {Map<Asset, Asset[]>} the fields that no schema lists, by their record */
  #inferred = new Map();
  #spareFields = MAX_INFERRED_FIELDS;

  /**
   * @param {Asset} start
   * @param {Options} options
   */
  constructor(start, options) {
    this.options = options;
    this.upstream = options.direction === "upstream";
    this.ofTables = isTable(start);
    this.#enqueue(this.#note(start));
    while (this.#next.length > 0 && this.#depth++ < options.depth) {
      for (const asset of this.#next.splice(0)) this.#leave(asset);
    }
  }

  /** @param {Asset} asset */
  #enqueue(asset) {
    if (!this.#queued.has(asset)) this.#next.push(asset);
    this.#queued.add(asset);
  }

  /** @param {Link} link */
  #farEnd(link) {
    return this.upstream ? link.from : link.to;
  }

  /**
   * @param {Link} link
   * @param {Asset} near
   * @param {Asset} far
   */
  #take(link, near, far = this.#farEnd(link)) {
    const { from, to, kind, flags, action } = link;
    if (!follows(this.options, kind, near, far)) return;
    if (action && this.options.ran?.(action) === false) {
      this.missedSome = true;
      return;
    }
    if (!endsAtAction(kind) || this.upstream) this.#enqueue(far);
    this.hops.push({ from, to, kind, flags, action, near, far, depth: this.#depth });
  }

  /**
   * Makes a link that the document does not have.
   * @param {Asset} near
   * @param {Asset} far
   * @param {string} kind
   * @returns {Link}
   */
  #between(near, far, kind) {
    return { from: this.upstream ? far : near, to: this.upstream ? near : far, kind, flags: 0, action: undefined };
  }

  /**
   * Takes every link that bears on an asset.
   * @param {Asset} asset
   */
  #leave(asset) {
    if (isTable(asset)) return this.#own(asset);
    this.#inherited(asset);
    this.#own(asset);
    if (this.options.rows && this.upstream) this.#within(asset, /** @type {Asset} */ (asset).table);
  }

  /**
   * @param {Asset} near
   * @param {Asset} far
   */
  #within(near, far) {
    const { from, to, kind } = this.#between(near, far, "WITHIN");
    this.hops.push({ from, to, kind, flags: 0, action: undefined, near, far, depth: this.#depth - 1 });
    this.#own(far);
  }

  /**
   * Takes the links of an asset and of the fields inside it, once.
   * @param {Asset} asset
   */
  #own(asset) {
    if (this.#left.has(asset)) return;
    this.#left.add(asset);
    if (!asset.parent) return this.#tableLinks(asset.table);
    for (const link of asset.links(this.options.direction)) this.#take(link, asset);
    const fields = [...asset.children, ...(this.#inferred.get(asset) ?? [])];
    for (const field of fields) this.#within(asset, field);
    if (fields.length === 0 || asset.open) this.#wildcardLinks(asset);
  }

  /**
   * Takes the links of the records around a field. Only those with no known schema have any.
   * @param {Asset} field
   */
  #inherited(field) {
    for (let record = field.parent; record?.parent; record = record.parent) {
      for (const link of record.links(this.options.direction)) {
        if (!(link.flags & KEEPS_FIELDS)) {
          this.#take(link, field);
          continue;
        }
        const far = this.#narrow(this.#farEnd(link), field.path.slice(record.path.length + 1));
        this.#take({ ...this.#between(field, far, link.kind), flags: link.flags, action: link.action }, field);
      }
    }
  }

  /**
   * Returns the part of a copy that lies at a path, or a record with no known schema would mix its fields together.
   * @param {Asset} copy
   * @param {string} path
   */
  #narrow(copy, path) {
    if (this.#spareFields <= 0 || `${copy.path}.${path}`.split(".").length > MAX_NESTING + 1) return copy;
    return this.#note(copy.field(path) ?? copy);
  }

  /**
   * Makes a field that no schema lists one of its record's, for this walk.
   * @param {Asset} asset
   */
  #note(asset) {
    for (let field = asset; field.id < 0 && field.parent; field = field.parent) {
      if (this.#inferred.get(field.parent)?.includes(field)) break;
      addTo(this.#inferred, field.parent, field);
      this.#spareFields--;
    }
    return asset;
  }

  /** @param {Table} table */
  #tableLinks(table) {
    const { direction, rows } = this.options;
    const links = table.links(direction);
    // Only the page starts at an action, and then shows what that reads.
    const readsCount = !this.upstream || !table.stored;
    for (const link of links) {
      if (link.kind === "TABLE" || (endsAtAction(link.kind) && readsCount && isTable(link.from))) {
        this.#take(link, table);
      }
    }
    this.#wildcardLinks(table);
    if (!rows || (!this.ofTables && !this.upstream)) return;
    const all = this.ofTables ? [...links, ...table.descendants.flatMap((column) => column.links(direction))] : links;
    for (const link of all) {
      if (!decidesRows(link.kind)) continue;
      if (this.ofTables) this.#take({ ...link, to: link.to.table }, table, this.#farEnd(link).table);
      else this.#take(link, table);
    }
  }

  /**
   * Goes from a pattern to its shards or back, to the same column if the asset is one.
   * @param {Asset} near
   */
  #wildcardLinks(near) {
    if (near.path === "*" || near.pseudo) return;
    for (const { table } of near.table.wildcards(this.options.direction)) {
      const far = near.path ? table.field(near.path) : table;
      if (far) this.#take(this.#between(near, this.#note(far), "WILDCARD"), near);
    }
  }
}

/**
 * Tells whether the options keep a link of a kind between two assets.
 * @param {Omit<Options, "direction" | "depth">} options
 * @param {string} kind
 * @param {Asset} near
 * @param {Asset} far
 */
export function follows({ exactOnly, rows, valuesOnly }, kind, near, far) {
  if (kind === "OTHER" || endsAtAction(kind)) return !exactOnly;
  if (decidesRows(kind)) return Boolean(rows) || (!exactOnly && !valuesOnly && !isTable(near) && !isTable(far));
  return true;
}
