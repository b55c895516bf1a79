// The view is all that the user has chosen. It lives in the address, so a link restores it.
// Assets go by name, which keeps a link good for the page of a later release.

/**
 * @typedef {object} View
 * @property {string} root the asset that the graph is drawn around; empty for the overview
 * @property {string} selected the asset in the details panel, whose path to the root is highlighted
 * @property {string} direction both, upstream or downstream
 * @property {string} depth a number of steps, or all
 * @property {string} kind all, or copy for exact copies only
 * @property {boolean} rows whether row flows are followed
 * @property {string} since a UTC date, as YYYY-MM-DD
 * @property {string} until
 * @property {boolean} whole whether to draw every table within the depth, however crowded
 * @property {string[]} expanded DIRECTION:TABLE for each request for more neighbours, in order
 * @property {string[]} open the tables that show their columns, and the records that show their fields
 * @property {string} tab graph, list or sql; empty for whichever suits the project
 * @property {string} action the action whose SQL is shown; empty for the one that builds what the panel shows
 * @property {string} at PART:OFFSET of the expression in that SQL to scroll to
 * @property {string} list simplified or detailed
 * @property {string} sort a heading of the list, after a minus sign to descend
 * @property {string} filter words that the list's rows must hold
 */

/** @type {Readonly<View>} */
export const DEFAULT_VIEW = {
  root: "",
  selected: "",
  direction: "both",
  depth: "3",
  kind: "all",
  rows: false,
  since: "",
  until: "",
  whole: false,
  expanded: [],
  open: [],
  tab: "",
  action: "",
  at: "",
  list: "simplified",
  sort: "",
  filter: "",
};

/** @typedef {{ test: (value: string) => boolean, wanted: string }} Rule */

/**
 * @param {string[]} values
 * @returns {Rule}
 */
function oneOf(...values) {
  return { test: (value) => values.includes(value), wanted: `${values.slice(0, -1).join(", ")} or ${values.at(-1)}` };
}

/** @type {Rule} */
const DATE = { test: (value) => new Date(value).toJSON()?.slice(0, 10) === value, wanted: "a date, as YYYY-MM-DD" };

/** @type {Record<string, Rule | undefined>} */
const RULES = {
  direction: oneOf("both", "upstream", "downstream"),
  depth: { test: (value) => /^(all|[1-9]\d{0,3})$/.test(value), wanted: "a number from 1, or all" },
  kind: oneOf("all", "copy"),
  rows: oneOf("true", "false"),
  whole: oneOf("true", "false"),
  since: DATE,
  until: DATE,
  tab: oneOf("graph", "list", "sql"),
  list: oneOf("simplified", "detailed"),
};

/**
 * Reads what viewLink wrote, or a user did. A value that makes no sense takes its default, and is a problem.
 * @param {string} hash
 */
export function parseView(hash) {
  /** @type {Record<string, string | boolean | string[]>} */
  const view = { ...DEFAULT_VIEW };
  const problems = [];
  for (const [key, value] of new URLSearchParams(hash.slice(1))) {
    const [before, rule] = [view[key], RULES[key]];
    if (!Object.hasOwn(DEFAULT_VIEW, key)) problems.push(`The link's “${key}” was ignored: there is no such setting.`);
    else if (rule && !rule.test(value)) problems.push(`The link's ${key}=${value} was ignored: use ${rule.wanted}.`);
    else
      view[key] = Array.isArray(before) ? [...before, value] : typeof before === "boolean" ? value === "true" : value;
  }
  return { view: /** @type {View} */ (view), problems };
}

/** @param {View} view */
export function viewLink(view) {
  const params = new URLSearchParams();
  for (const [key, value] of Object.entries(view)) {
    if (value === DEFAULT_VIEW[/** @type {keyof View} */ (key)]) continue;
    for (const item of [value].flat()) params.append(key, String(item));
  }
  return `#${params.toString().replaceAll("%3A", ":")}`;
}

/**
 * Moves to another root. The filters stay, and what belonged to the old picture goes.
 * @param {View} view
 * @param {string} root
 * @returns {View}
 */
export function withRoot(view, root) {
  // The overview's list is a way into the graph, while a trace's list is a choice that stays.
  const tab = view.root ? view.tab : "";
  return { ...view, root, tab, selected: "", whole: false, expanded: [], open: [], action: "", at: "", filter: "" };
}

/** @param {View} view */
export function depthLimit(view) {
  return view.depth === "all" ? Infinity : Number(view.depth);
}

/**
 * @param {string[]} list
 * @param {string} item
 */
export function toggled(list, item) {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
