// The choice between light and dark, which outlasts a reload.

import { byId } from "./dom.js";

const THEME_KEY = "dflineage.theme";

export function startTheme() {
  const { style } = document.documentElement;
  withStorage((storage) => (style.colorScheme = storage.getItem(THEME_KEY) ?? ""));
  byId("theme").onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
    withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
  };
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed page has no storage, and then follows the system again after a reload.
  }
}
