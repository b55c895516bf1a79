// The names of assets: as the page writes them, and in every form that a user may.

/** @import { Asset, Table } from "./asset.js" */
/** @import { Model } from "./model.js" */

/**
 * Returns TABLE or TABLE:COLUMN, as the command line takes it.
 * @param {Asset} asset
 */
export function assetName({ table, path }) {
  return path ? `${table.fullName}:${path}` : table.fullName;
}

/**
 * Names an asset as Google's catalog does, with a column's path after its table.
 * @param {Asset} asset
 */
export function fullyQualifiedName({ table, path }) {
  const sharded = /.\*$/.test(table.name);
  const segments = [table.project, table.dataset, sharded ? table.name.slice(0, -1) : table.name];
  const name = segments
    .map((segment) => (/[.:`\s]/.test(segment) ? `\`${segment.replaceAll("`", "``")}\`` : segment))
    .join(".");
  return `bigquery:${sharded ? "sharded:" : ""}${name}${path && `:${path}`}`;
}

/**
 * Takes away backticks, and what makes a name a qualified one.
 * @param {string} name
 */
function plainName(name) {
  return name
    .trim()
    .replace(/^bigquery:sharded:((?:`[^`]*`|[^:`])*)/, "$1*")
    .replace(/^bigquery:/, "")
    .replaceAll("`", "");
}

/**
 * Finds the assets that a name may stand for. It takes what `dflineage trace` does, and also a dot before the column.
 * A table may lack its project, or its dataset too.
 * @param {Model} model
 * @param {string} name
 * @returns {Asset[]}
 */
export function findAssets(model, name) {
  if (!name) return [];
  const exact = model.objects.get(name);
  if (exact) return [exact];
  const plain = plainName(name);
  // Any colon may be the one before the column, as a project and a column can hold one too.
  const cuts = [...plain.matchAll(/:/g), ...[...plain.matchAll(/\./g)].reverse()].map(({ index }) => index);
  for (const cut of [plain.length, ...cuts.slice(0, 32)]) {
    const path = plain.slice(cut + 1);
    const found = tablesNamed(model, plain.slice(0, cut)).flatMap(
      (table) => (path === "" ? table : path === "*" ? table.all : table.field(path)) ?? [],
    );
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * @param {Model} model
 * @param {string} name
 * @returns {Table[]}
 */
function tablesNamed({ objects }, name) {
  const exact = objects.get(name) ?? objects.get(name.replace(/:(?=[^:]*$)/, "."));
  if (exact) return [exact];
  const suffix = `.${name}`;
  const matches = [...objects.values()].filter(({ fullName }) => fullName.endsWith(suffix));
  return matches.some(({ stored }) => stored) ? matches.filter(({ stored }) => stored) : matches;
}

/**
 * Splits a query into words, and each word into the parts of a name, in lower case.
 * @param {string} query
 */
export function queryWords(query) {
  const words = query.split(/\s+/).map((word) => plainName(word).toLowerCase().split(/[.:]/).filter(Boolean));
  return words.filter((parts) => parts.length > 0);
}

/**
 * Counts how many of a word's parts occur in a text, from the first and in order.
 * @param {string[]} parts
 * @param {string} text in lower case
 */
export function partsFound(parts, text) {
  let found = 0;
  for (let at = 0; found < parts.length; at += parts[found++].length) {
    at = text.indexOf(parts[found], at);
    if (at < 0) break;
  }
  return found;
}
