// Saves rows as a CSV file.

import { html } from "./dom.js";

// Without it, Excel reads the file in the system's code page.
const BYTE_ORDER_MARK = "\ufeff";

/**
 * @param {string} name
 * @param {(string | number)[][]} rows
 */
export function downloadCSV(name, rows) {
  const text = rows.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, text], { type: "text/csv;charset=utf-8" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * An apostrophe goes before what a spreadsheet would take for a formula.
 * @param {string | number} value
 */
function csvCell(value) {
  const text = String(value).replace(/^ *[=+\-@\t\r]/, "'$&");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
