// The document that document.go wrote. Tables and actions become objects at once, and all else on demand.

import { Asset, Table } from "./asset.js";
import { addTo, indexBy, once, readRecords } from "./records.js";
/** @import { Records, StoredRecords } from "./records.js" */

/** @typedef {"upstream" | "downstream"} Direction */
/** @typedef {string[]} Phrase text whose every second part is a name or code */
/** @typedef {{ file: string, part: string, line: number }} Place with a part, the line counts in that compiled text */

/**
 * A link of lineage/trace. Its flags are the traits in flows.js.
 * @typedef {{ from: Asset, to: Asset, kind: string, flags: number }} Flow
 * @typedef {Flow & { action: Action | undefined }} Link
 */

/**
 * @typedef {{ name?: string, repository?: string, commit?: string, created?: string }} StoredEnvironment
 * @typedef {StoredEnvironment & { label: string, hasRuns: boolean }} Environment
 * @typedef {{ invocation: string, state: string, start: number, seconds: number }} Run -1 seconds if it never started
 * @typedef {{ hides: number, unseen?: boolean, meaning: Phrase, remedy: Phrase }} Reason
 * @typedef {{ reason: string, detail: string, count?: number, place?: Place, action?: Action }} Gap
 */

/**
 * @typedef {object} StoredAction
 * @property {number} asset
 * @property {string} kind
 * @property {number} [environment]
 * @property {number} [file]
 * @property {boolean} [disabled]
 * @property {number[]} [writes]
 * @property {number[]} [reads]
 * @property {number[]} [creates]
 * @property {{ table: number, column: string }[]} [unresolved]
 * @property {boolean} [mayNameMore]
 * @property {{ name: string, text: string }[]} [sql]
 */

/**
 * @typedef {object} Action
 * @property {number} number
 * @property {Table} asset what its id names
 * @property {string} kind
 * @property {Environment} environment
 * @property {string} file
 * @property {boolean} disabled
 * @property {Table[]} writes
 * @property {Table[]} reads
 * @property {{ table: Table, column: string }[]} unresolved
 * @property {boolean} mayNameMore
 * @property {{ name: string, text: string }[]} sql
 * @property {Run[]} runs newest first
 * @property {Gap[]} gaps
 */

/**
 * One expression on the way to a column, or a condition. Its range is bytes of a part of an action's SQL.
 * @typedef {{ action: Action, part: string, start: number, end: number }} Range
 * @typedef {{ action: Action, kind: string, name: string, place: Place, sql?: string, range?: Range }} Calculation
 */

/**
 * @typedef {object} Finding
 * @property {Asset | undefined} asset
 * @property {string} rule
 * @property {string} severity
 * @property {string} message
 * @property {string} fix
 * @property {string[]} path from a tagged column to the one that loses the tag
 * @property {Place} place
 */

/**
 * @typedef {{ text: Phrase, items?: Item[] }} Item
 * @typedef {object} Change
 * @property {string} level
 * @property {string} headline
 * @property {string} detail
 * @property {Item[] | null} sections
 * @property {string[] | null} commands
 * @property {Item[]} edits
 * @property {StoredRecords} marks
 * @typedef {{ kind: string, edit: Item | undefined, detail: string }} Mark what a change does to an asset
 */

/**
 * @typedef {"assets" | "locations" | "tags" | "inherited" | "links" | "steps" | "excerpts" | "runs" | "gaps"
 *   | "findings"} RecordsName
 * @typedef {Record<RecordsName, StoredRecords> & {
 *   texts: string[], environments: StoredEnvironment[], actions: StoredAction[],
 *   reasons: Record<string, Reason>, rules: Record<string, string>, change?: Change }} StoredModel
 */

export class Model {
  /** The next id for an asset that the document does not have. */
  spareId = -1;
  /** @type {Map<string, Table>} also the routines, and the actions that build no table */
  objects = new Map();
  /** @type {Map<number, Asset>} */
  #made = new Map();

  /** @param {StoredModel} stored */
  constructor(stored) {
    this.texts = stored.texts;
    this.reasons = stored.reasons;
    this.rules = stored.rules;
    this.change = stored.change;
    /** @type {Records<"parent" | "name" | "type" | "description" | "flags">} */
    this.assets = readRecords(stored.assets);
    /** @type {Records<"from" | "to" | "kind" | "flags" | "action">} */
    this.links = readRecords(stored.links);

    const size = stored.assets.length;
    this.childIds = indexBy(this.assets.parent, size);
    this.linkRows = { upstream: indexBy(this.links.to, size), downstream: indexBy(this.links.from, size) };
    /** @param {StoredRecords} records that have an asset */
    const byAsset = (records) =>
      once(() => {
        const fields = readRecords(records);
        return { fields, rows: indexBy(fields.asset, size) };
      });
    this.notes = {
      locations: byAsset(stored.locations),
      tags: byAsset(stored.tags),
      inherited: byAsset(stored.inherited),
    };
    this.steps = byAsset(stored.steps);
    this.findings = byAsset(stored.findings);
    this.excerpts = once(() => readRecords(stored.excerpts));

    this.#readTables();
    this.tables = [...this.objects.values()].filter((table) => table.stored);
    this.environments = labelled(stored.environments);
    this.actions = stored.actions.map((action, number) => this.#readAction(action, number));
    this.hasSQL = this.actions.some(({ sql }) => sql.length > 0);
    this.flowCounts = this.#countFlows();
    this.#readRuns(stored.runs);
    this.gaps = this.#readGaps(stored.gaps);
    this.marks = this.#readMarks();
  }

  /**
   * @param {number} id
   * @returns {Asset}
   */
  asset(id) {
    let asset = this.#made.get(id);
    if (!asset) {
      asset = new Asset(this, id, this.asset(this.assets.parent[id]), this.texts[this.assets.name[id]]);
      this.#made.set(id, asset);
    }
    return asset;
  }

  /** @param {Asset} asset */
  childrenOf({ id }) {
    return this.childIds(id).map((child) => this.asset(child));
  }

  /**
   * @param {Asset} asset
   * @param {Direction} direction
   * @returns {Link[]}
   */
  linksOf({ id }, direction) {
    const { from, to, kind, flags, action } = this.links;
    return this.linkRows[direction](id).map((row) => ({
      from: this.asset(from[row]),
      to: this.asset(to[row]),
      kind: this.texts[kind[row]],
      flags: flags[row],
      action: this.actions[action[row]],
    }));
  }

  /**
   * Returns a table's location, a column's policy tags, or the column that its description was written for.
   * @param {keyof Model["notes"]} name
   * @param {Asset} asset
   */
  notesOf(name, { id }) {
    const { fields, rows } = this.notes[name]();
    return [...new Set(rows(id).map((row) => this.texts[fields.text[row]]))];
  }

  /**
   * Returns how the actions that write a column make it. For a table, these are its filters and joins.
   * @param {Asset} asset
   * @returns {Calculation[]}
   */
  calculationsOf({ id, parent }) {
    if (id < 0 && parent?.parent) return this.calculationsOf(parent); // a field that no schema lists
    const { fields, rows } = this.steps();
    const { text, action, part, start, end } = this.excerpts();
    return rows(id).map((row) => ({
      action: this.actions[fields.action[row]],
      kind: this.texts[fields.kind[row]],
      name: this.texts[fields.name[row]],
      place: this.#place(fields, row),
      sql: this.texts[text[row]],
      range:
        end[row] > start[row] && action[row] >= 0
          ? { action: this.actions[action[row]], part: this.texts[part[row]], start: start[row], end: end[row] }
          : undefined,
    }));
  }

  /**
   * @param {number} row
   * @returns {Finding}
   */
  finding(row) {
    const { fields } = this.findings();
    const [rule, severity, message, fix, path] = ["rule", "severity", "message", "fix", "path"].map(
      (name) => this.texts[fields[name][row]],
    );
    const asset = fields.asset[row] < 0 ? undefined : this.asset(fields.asset[row]);
    return { asset, rule, severity, message, fix, path: path ? path.split("\n") : [], place: this.#place(fields, row) };
  }

  /** @param {Asset} asset */
  findingsOf({ id }) {
    return this.findings()
      .rows(id)
      .map((row) => this.finding(row));
  }

  /**
   * @param {Records<"file" | "part" | "line">} fields
   * @param {number} row
   */
  #place({ file, part, line }, row) {
    return { file: this.texts[file[row]], part: this.texts[part[row]], line: line[row] };
  }

  #readTables() {
    const { parent, name } = this.assets;
    for (let id = parent.indexOf(-1); id >= 0; id = parent.indexOf(-1, id + 1)) {
      const table = new Table(this, id, this.texts[name[id]]);
      this.#made.set(id, table);
      this.objects.set(table.fullName, table);
    }
  }

  /**
   * @param {StoredAction} stored
   * @param {number} number
   */
  #readAction(stored, number) {
    /** @param {number} id */
    const table = (id) => this.asset(id).table;
    /** @type {Action} */
    const action = {
      number,
      asset: table(stored.asset),
      kind: stored.kind,
      environment: this.environments[stored.environment ?? 0],
      file: this.texts[stored.file ?? 0],
      disabled: stored.disabled ?? false,
      writes: stored.writes?.map(table) ?? [],
      reads: stored.reads?.map(table) ?? [],
      unresolved: stored.unresolved?.map((each) => ({ table: table(each.table), column: each.column })) ?? [],
      mayNameMore: stored.mayNameMore ?? false,
      sql: stored.sql ?? [],
      runs: [],
      gaps: [],
    };
    for (const { writers } of [action.asset, ...action.writes, ...(stored.creates?.map(table) ?? [])]) {
      if (writers.at(-1) !== action) writers.push(action);
    }
    for (const { readers } of action.reads) if (readers.at(-1) !== action) readers.push(action);
    return action;
  }

  #countFlows() {
    const { from, to, kind } = this.links;
    const [table, shard, copy, other] = ["TABLE", "WILDCARD", "EXACT_COPY", "OTHER"].map((name) =>
      this.texts.indexOf(name),
    );
    const counts = { tables: 0, columns: 0 };
    for (let row = 0; row < kind.length; row++) {
      if (kind[row] === copy || kind[row] === other) counts.columns++;
      if (kind[row] === table) counts.tables++;
      if (kind[row] !== table && kind[row] !== shard) continue;
      this.asset(from[row]).table.degree.downstream++;
      this.asset(to[row]).table.degree.upstream++;
    }
    return counts;
  }

  /** @param {StoredRecords} stored */
  #readRuns(stored) {
    const { action, invocation, state, start, seconds } = readRecords(stored);
    action.forEach((number, row) => {
      this.actions[number].environment.hasRuns = true;
      this.actions[number].runs.push({
        invocation: this.texts[invocation[row]],
        state: this.texts[state[row]],
        start: start[row] >>> 0,
        seconds: seconds[row],
      });
    });
  }

  /** @param {StoredRecords} stored */
  #readGaps(stored) {
    const fields = readRecords(stored);
    return Array.from(fields.action, (number, row) => {
      /** @type {Gap} */
      const gap = {
        reason: this.texts[fields.reason[row]],
        detail: this.texts[fields.detail[row]],
        count: fields.count[row],
        place: this.#place(fields, row),
        action: this.actions[number],
      };
      gap.action?.gaps.push(gap);
      return gap;
    });
  }

  #readMarks() {
    /** @type {Map<Asset, Mark[]>} the gravest first */
    const marks = new Map();
    if (!this.change) return marks;
    const { edits } = this.change;
    const { asset, kind, edit, detail } = readRecords(this.change.marks);
    asset.forEach((id, row) => {
      const mark = { kind: this.texts[kind[row]], edit: edits[edit[row]], detail: this.texts[detail[row]] };
      addTo(marks, this.asset(id), mark);
    });
    return marks;
  }
}

/**
 * Labels each environment with its repository in a joined project, or else with the parts of its name that
 * tell it from the others.
 * @param {StoredEnvironment[]} environments
 * @returns {Environment[]}
 */
function labelled(environments) {
  const names = environments.map(({ name = "" }) => name.split("/"));
  const differs = [0, 1, 2, 3].map((i) => names.some((parts) => parts[i] !== names[0][i]));
  return environments.map((environment, n) => {
    const telling = names[n].filter((_, i) => differs[i]);
    return { ...environment, label: environment.repository ?? telling.slice(-2).join("/"), hasRuns: false };
  });
}
