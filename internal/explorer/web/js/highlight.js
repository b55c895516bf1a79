// Colours GoogleSQL. It only tells tokens apart, so any text comes out whole.

import { html } from "./dom.js";

const KEYWORDS = new Set(
  `ALL ALTER AND ANY ARRAY AS ASC ASSERT BEGIN BETWEEN BY CALL CASE CAST CLUSTER CREATE CROSS CUBE CURRENT DECLARE
  DEFAULT DELETE DESC DISTINCT DO DROP ELSE ELSEIF END EXCEPT EXECUTE EXISTS EXPORT EXTRACT FALSE FOLLOWING FOR FROM
  FULL FUNCTION GROUP HAVING IF IGNORE IMMEDIATE IN INNER INSERT INTERSECT INTERVAL INTO IS JOIN LEFT LIKE LIMIT LOOP
  MATCHED MERGE NOT NULL NULLS OFFSET ON OPTIONS OR ORDER OUTER OVER PARTITION PIVOT PRECEDING PROCEDURE QUALIFY RANGE
  RECURSIVE REPLACE RESPECT RETURNS RIGHT ROLLUP ROWS SELECT SET STRUCT TABLE TABLESAMPLE TEMP THEN TRUE TRUNCATE
  UNBOUNDED UNION UNNEST UNPIVOT UPDATE USING VALUES VIEW WHEN WHERE WHILE WINDOW WITH`.split(/\s+/),
);

const TOKEN = new RegExp(
  [
    /(?<comment>(?:--|#).*|\/\*[^]*?(?:\*\/|$))/,
    /(?<string>[rb]{0,2}(?<quote>'''|"""|'|")(?:\\[^]|[^\\])*?(?:\k<quote>|$))/,
    /(?<quoted>`[^`\n]*`)/,
    /(?<number>\d[\w.]*)/,
    /(?<word>[a-z_]\w*)/,
    /[^]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gi",
);

/**
 * Splits SQL into runs of one style, which is empty for plain text.
 * @param {string} sql
 */
export function tokensOf(sql) {
  /** @type {{ start: number, end: number, style: string }[]} */
  const tokens = [];
  for (const { 0: text, index: start, groups = {} } of sql.matchAll(TOKEN)) {
    const end = start + text.length;
    let style = ["comment", "string", "quoted", "number"].find((name) => groups[name]) ?? "";
    if (groups.word && sql[start - 1] !== "." && KEYWORDS.has(text.toUpperCase())) style = "keyword";
    else if (groups.word && sql[end] === "(") style = "call";
    const last = tokens.at(-1);
    if (last?.style === style) last.end = end;
    else tokens.push({ start, end, style });
  }
  return tokens;
}

/**
 * @param {string} text
 * @param {string} style
 */
export function styled(text, style) {
  return style ? html("span", { class: `sql-${style}` }, text) : text;
}

/** @param {string} sql */
export function highlighted(sql) {
  return tokensOf(sql).map(({ start, end, style }) => styled(sql.slice(start, end), style));
}
