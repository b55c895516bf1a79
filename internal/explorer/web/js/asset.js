// Tables, columns and fields as objects. A project may have millions, so each is made when it is first needed.

/** @import { Action, Direction, Link, Model } from "./model.js" */

// The flags that assets.go writes.
const OPEN = 1;
const PSEUDO = 2;
const NOT_STORED = 4;
const UNREADABLE = 8;

/** A column or a field of a record, and the base of a table. */
export class Asset {
  /** The dotted path within the table. It is empty for a table. */
  path = "";
  /** @type {Table} */
  table;
  /** @type {Asset[] | undefined} */
  #children;
  /** @type {Partial<Record<Direction, Link[]>>} */
  #links = {};
  /** @type {Map<string, Asset> | undefined} */
  #inferred;

  /**
   * @param {Model} model
   * @param {number} id negative for one that the document does not have
   * @param {Asset | undefined} parent
   * @param {string} name
   */
  constructor(model, id, parent, name) {
    this.model = model;
    this.id = id;
    this.parent = parent;
    this.name = name;
    if (parent) this.path = parent.path ? `${parent.path}.${name}` : name;
    this.table = parent?.table ?? /** @type {Table} */ (/** @type {Asset} */ (this));
    this.flags = model.assets.flags[id] ?? OPEN;
  }

  get type() {
    return this.model.texts[this.model.assets.type[this.id]] ?? "";
  }

  get description() {
    return this.model.texts[this.model.assets.description[this.id]] ?? "";
  }

  /** Whether it may have columns or fields that are not listed. */
  get open() {
    return Boolean(this.flags & OPEN);
  }

  get pseudo() {
    return Boolean(this.flags & PSEUDO);
  }

  /** @returns {Asset[]} */
  get children() {
    return (this.#children ??= this.model.childrenOf(this));
  }

  /**
   * Returns the links that end here, which lead upstream, or those that start here.
   * @param {Direction} direction
   * @returns {Link[]}
   */
  links(direction) {
    return (this.#links[direction] ??= this.model.linksOf(this, direction));
  }

  /**
   * Returns the column or field at a path below, in any case. Where the schema is open, it may be unlisted.
   * @param {string} path
   * @returns {Asset | undefined}
   */
  field(path) {
    const [name, ...rest] = path.split(".");
    const key = name.toLowerCase();
    let child = this.children.find((known) => known.name.toLowerCase() === key) ?? this.#inferred?.get(key);
    if (!child && this.open && name) {
      child = new Asset(this.model, this.model.spareId--, this, name);
      (this.#inferred ??= new Map()).set(key, child);
    }
    return rest.length > 0 ? child?.field(rest.join(".")) : child;
  }

  /**
   * Tells whether another asset is this one or lies inside it.
   * @param {Asset | undefined} other
   */
  holds(other) {
    while (other && other !== this) other = other.parent;
    return other === this;
  }

  /** @returns {Asset[]} all below it, at every level */
  get descendants() {
    return this.children.flatMap((child) => [child, ...child.descendants]);
  }
}

/** Stands for every column of a table, as TABLE:* does. */
class AllColumns extends Asset {
  get children() {
    return this.table.children;
  }

  get open() {
    return this.table.open;
  }

  /** @param {Asset | undefined} other */
  holds(other) {
    return other?.table === this.table && other !== this.table;
  }
}

/** A table or view. A routine, and an action that builds no table, is one that is not stored. */
export class Table extends Asset {
  /** @type {Action[]} the actions that build, declare, create or change it */
  writers = [];
  /** @type {Action[]} the actions that read or use it */
  readers = [];
  /** How many tables it is built from, and how many are built from it. */
  degree = { upstream: 0, downstream: 0 };
  /** @type {Asset | undefined} */
  #all;
  /** @type {Partial<Record<Direction, Asset[]>>} */
  #wildcards = {};

  /**
   * The name is split from the right, as a project such as example.com:shop holds a dot itself.
   * @param {Model} model
   * @param {number} id
   * @param {string} fullName
   */
  constructor(model, id, fullName) {
    const parts = fullName.split(".");
    super(model, id, undefined, parts.pop() ?? "");
    this.fullName = fullName;
    this.dataset = parts.pop() ?? "";
    this.project = parts.join(".");
  }

  get stored() {
    return !(this.flags & NOT_STORED);
  }

  get unreadable() {
    return Boolean(this.flags & UNREADABLE);
  }

  get all() {
    return (this.#all ??= new AllColumns(this.model, this.model.spareId--, this, "*"));
  }

  /**
   * Returns the shards of a pattern, which are upstream, or the patterns that match a shard.
   * @param {Direction} direction
   */
  wildcards(direction) {
    return (this.#wildcards[direction] ??= this.links(direction)
      .filter(({ kind }) => kind === "WILDCARD")
      .map((link) => (direction === "upstream" ? link.from : link.to)));
  }

  /** The action that best explains it: the one that builds it, then any that writes it. */
  get mainWriter() {
    const active = this.writers.filter(({ kind }) => kind !== "declaration");
    return active.find(({ asset }) => asset === this) ?? active.at(0) ?? this.writers.at(0);
  }
}

/**
 * @param {Asset} asset
 * @returns {asset is Table}
 */
export function isTable(asset) {
  return !asset.parent;
}

/** @param {Iterable<Asset>} assets */
export function tablesOf(assets) {
  return new Set(Array.from(assets, (asset) => asset.table));
}

/**
 * Returns the leaves of a record, or else the asset itself.
 * @param {Asset} asset
 * @returns {Asset[]}
 */
export function leavesOf(asset) {
  return !asset.parent || asset.children.length === 0 ? [asset] : asset.children.flatMap(leavesOf);
}
