// Finds assets by name, file or description. It works on the document's arrays, as there may be millions.

import { partsFound, queryWords } from "./names.js";
import { once } from "./records.js";
/** @import { Table } from "./asset.js" */
/** @import { Model } from "./model.js" */

// How closely a word matches an asset, best first. ELSEWHERE is in the name of its table or record.
const [WHOLE, START, PART, IN_FILE, IN_DESCRIPTION, ELSEWHERE, NOWHERE] = [0, 1, 2, 3, 4, 5, 6];

/**
 * Returns a search over the assets. Each word of a query must occur in an asset's full name, file or description,
 * and a column is not found by its table's name alone. The parts of a dotted word may skip others, so
 * customers.city finds address.city of customers.
 * @param {Model} model
 */
export function searchIndex(model) {
  const lowerTexts = once(() => model.texts.map((text) => text.toLowerCase()));
  const { parent, name } = model.assets;

  /**
   * @param {string} query
   * @param {number} limit
   */
  return (query, limit) => {
    const graders = queryWords(query).map((parts) => grader(model, lowerTexts(), parts));
    /** @type {Map<number, number[]>} the first few ids of each rank */
    const ranks = new Map();
    let total = 0;
    for (let id = 0; id < parent.length && graders.length > 0; id++) {
      let [best, worst, elsewhere] = [NOWHERE, WHOLE, 0];
      for (let i = 0; i < graders.length && worst < NOWHERE; i++) {
        const grade = graders[i](id);
        best = Math.min(best, grade);
        worst = Math.max(worst, grade);
        if (grade > PART) elsewhere++;
      }
      const isColumn = parent[id] >= 0;
      if (worst === NOWHERE || (isColumn && best === ELSEWHERE)) continue;
      const table = isColumn ? undefined : model.asset(id).table;
      const length = Math.min((table?.name ?? model.texts[name[id]]).length, 99);
      const rank = (2 * best + (table?.stored ? 0 : 3)) * 1e4 + elsewhere * 100 + length;
      const ids = ranks.get(rank) ?? [];
      if (ids.length < limit) ranks.set(rank, [...ids, id]);
      total++;
    }
    const ids = [...ranks].sort(([a], [b]) => a - b).flatMap(([, each]) => each);
    return { total, best: ids.slice(0, limit).map((id) => model.asset(id)) };
  };
}

/**
 * Returns a function that grades an asset against one word.
 * @param {Model} model
 * @param {string[]} texts in lower case
 * @param {string[]} parts
 * @returns {(id: number) => number}
 */
function grader(model, texts, parts) {
  const { parent, name, description } = model.assets;
  const [word, last] = [parts.join("."), parts[parts.length - 1]];
  const inTable = memo(texts.length, (text) => partsFound(parts, texts[text]));
  const inName = memo(texts.length, (text) => closeness(last, texts[text]));
  const describes = memo(texts.length, (text) => (texts[text].includes(word) ? IN_DESCRIPTION : NOWHERE));

  /** @param {Table} table */
  const gradeTable = (table) => {
    const named = inTable(name[table.id]) === parts.length;
    const inFile = table.writers.some(({ file }) => file.toLowerCase().includes(word));
    const own = named ? Math.min(closeness(last, table.name.toLowerCase()), ELSEWHERE) : NOWHERE;
    return Math.min(own, inFile ? IN_FILE : NOWHERE);
  };
  /** @param {number} id */
  const gradeColumn = (id) => {
    let [left, at] = [parts.length, id];
    for (; parent[at] >= 0; at = parent[at]) if (left > 0 && texts[name[at]].includes(parts[left - 1])) left--;
    return left <= inTable(name[at]) ? Math.min(inName(name[id]), ELSEWHERE) : NOWHERE;
  };
  return (id) =>
    Math.min(parent[id] < 0 ? gradeTable(model.asset(id).table) : gradeColumn(id), describes(description[id]));
}

/**
 * @param {string} word
 * @param {string} name
 */
function closeness(word, name) {
  return name === word ? WHOLE : name.startsWith(word) ? START : name.includes(word) ? PART : NOWHERE;
}

/**
 * Remembers a function from the numbers below size to small numbers.
 * @param {number} size
 * @param {(key: number) => number} compute
 * @returns {(key: number) => number}
 */
function memo(size, compute) {
  const known = new Int16Array(size).fill(-1);
  return (key) => (known[key] < 0 ? (known[key] = compute(key)) : known[key]);
}
