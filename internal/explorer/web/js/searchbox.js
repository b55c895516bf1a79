// The search field and its list of matches, as an ARIA combobox.

import { byId, fill, html } from "./dom.js";
import { kindOf, number } from "./format.js";
import { assetName } from "./names.js";
import { searchIndex } from "./search.js";
import { assetLabel } from "./widgets.js";
/** @import { Asset } from "./asset.js" */
/** @import { Model } from "./model.js" */

const MOST_MATCHES_SHOWN = 40;

/**
 * @param {Model} model
 * @param {(asset: Asset) => void} choose
 */
export function listenToSearch(model, choose) {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  const list = byId("matches");
  const search = searchIndex(model);
  /** @type {Asset[]} */
  let shown = [];
  let active = 0;

  /** @param {boolean} open */
  function setOpen(open) {
    byId("search-popup").hidden = !open;
    input.ariaExpanded = String(open);
  }

  /** @param {number} index */
  function activate(index) {
    active = (index + shown.length) % shown.length;
    [...list.children].forEach((option, i) => (option.ariaSelected = String(i === active)));
    if (shown.length > 0) input.setAttribute("aria-activedescendant", list.children[active].id);
    else input.removeAttribute("aria-activedescendant");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Asset} asset */
  function pick(asset) {
    input.value = "";
    shown = [];
    setOpen(false);
    choose(asset);
  }

  function refresh() {
    const { total, best } = search(input.value, MOST_MATCHES_SHOWN);
    shown = best;
    const options = shown.map((asset, i) =>
      html(
        "li",
        { id: `match-${i}`, role: "option", class: "asset", title: assetName(asset), click: () => pick(asset) },
        assetLabel(asset),
        html("span", { class: "note" }, asset.path ? asset.type : kindOf(asset).label),
      ),
    );
    fill(list, options);
    const rest = total - shown.length;
    fill(byId("search-note"), shown.length === 0 ? "Nothing matches" : rest > 0 && `${number(rest)} more`);
    setOpen(input.value.trim() !== "");
    activate(0);
  }

  input.addEventListener("input", refresh);
  input.addEventListener("focus", () => setOpen(input.value.trim() !== ""));
  input.addEventListener("blur", () => setOpen(false));
  // Losing the focus would close the list before a click on it lands.
  byId("search-popup").addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown") activate(active + 1);
    else if (event.key === "ArrowUp") activate(active - 1);
    else if (event.key === "Enter" && shown.length > 0 && !event.isComposing) pick(shown[active]);
    else if (event.key === "Escape" && input.value === "") input.blur();
    else return;
    event.preventDefault();
  });
}
