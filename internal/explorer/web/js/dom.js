// Builds elements. Strings only ever become text nodes and attribute values, never markup.

/** @typedef {Node | string | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * Makes an HTML element. An attribute that is a function listens to the event of its name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(setAttributes(document.createElement(tag), attributes), children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(setAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("aria-") && value !== undefined) element.setAttribute(name, String(value));
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  /** @param {Child} child */
  const append = (child) => (Array.isArray(child) ? child.forEach(append) : child && element.append(child));
  element.replaceChildren();
  append(children);
  return element;
}

/**
 * Finds an element of page.html.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} name a symbol of icons.html */
export function icon(name) {
  return svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `#icon-${name}` }));
}

/**
 * Joins the names whose value is truthy into a class attribute.
 * @param {Record<string, unknown>} names
 */
export function classes(names) {
  return Object.keys(names)
    .filter((name) => names[name])
    .join(" ");
}

const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(0, 0).getContext("2d"));
const { fontFamily } = getComputedStyle(document.body);

/**
 * Measures text in the page's typeface.
 * @param {string} text
 * @param {string} style its weight and size, as in CSS
 */
export function textWidth(text, style) {
  ruler.font = `${style} ${fontFamily}`;
  return ruler.measureText(text).width;
}

/**
 * Runs a redraw. If that removes or hides what had the focus, it passes to the element with the same data-key.
 * @param {() => void} redraw
 * @param {() => void} fallback is called if there is none
 */
export function keepingFocus(redraw, fallback) {
  const focused = document.activeElement;
  redraw();
  if (!focused || focused === document.body || isUsable(focused)) return;
  const successor = document.querySelector(`[data-key="${CSS.escape(focused.getAttribute("data-key") ?? "")}"]`);
  if (successor instanceof HTMLElement && isUsable(successor)) successor.focus({ preventScroll: true });
  else fallback();
}

/** @param {Element} element */
function isUsable(element) {
  return element.checkVisibility() && !element.matches(":disabled");
}
