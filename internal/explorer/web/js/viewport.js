// Pans and zooms the graph.

/** @import { Box, Point } from "./layout.js" */

const SMALLEST_SCALE = 0.1;
const LARGEST_SCALE = 2;
// A new graph of columns is never shrunk below this, where its text is still legible.
export const LEGIBLE_SCALE = 0.8;
// One of tables may be, as its cards then show their names in larger type.
export const OUTLINE_SCALE = 0.5;
// One that does not fit even so is shown in part, at this.
const CROPPED_SCALE = 0.9;
const VIEW_MARGIN = 32;
const DRAG_THRESHOLD = 4;

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  /** Whether it is no longer as it was framed. */
  moved = false;
  #size = "";

  /**
   * @param {HTMLElement} frame
   * @param {HTMLElement} world the child of frame that moves
   */
  constructor(frame, world) {
    this.frame = frame;
    this.world = world;
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.moved = true;
    this.world.classList.toggle("far", this.scale < LEGIBLE_SCALE);
    this.world.style.setProperty("--scale", String(Math.max(this.scale, OUTLINE_SCALE)));
    this.world.style.transform = `translate(${Math.round(this.x)}px, ${Math.round(this.y)}px) scale(${this.scale})`;
  }

  /**
   * @param {number} factor
   * @param {Point} fixed the point of the frame that stays put
   */
  zoom(factor, fixed = { x: this.frame.clientWidth / 2, y: this.frame.clientHeight / 2 }) {
    const change = clamp(this.scale * factor, SMALLEST_SCALE, LARGEST_SCALE) / this.scale;
    this.scale *= change;
    this.pan((fixed.x - this.x) * (1 - change), (fixed.y - this.y) * (1 - change));
  }

  get position() {
    return { x: this.x, y: this.y, scale: this.scale };
  }

  set position({ x, y, scale }) {
    this.scale = scale;
    this.pan(x - this.x, y - this.y);
  }

  /** Tells whether the frame is shown, and has another size than when it was last asked or framed. */
  takeResize() {
    const { clientWidth: width, clientHeight: height } = this.frame;
    const before = this.#size;
    if (width > 0) this.#size = `${width} ${height}`;
    return this.#size !== before;
  }

  /**
   * Shows all of bounds, however small that makes it.
   * @param {Box} bounds
   */
  fit(bounds) {
    this.frameAround(bounds, bounds, SMALLEST_SCALE);
  }

  /**
   * Shows all of bounds if that takes no scale below the least, and else what is around a centre, legibly.
   * @param {Box} bounds
   * @param {Box} centre
   * @param {number} least
   */
  frameAround(bounds, centre, least) {
    const { clientWidth: width, clientHeight: height } = this.frame;
    const whole = Math.min((width - 2 * VIEW_MARGIN) / bounds.width, (height - 2 * VIEW_MARGIN) / bounds.height);
    this.scale = whole >= least || least === SMALLEST_SCALE ? clamp(whole, least, 1) : CROPPED_SCALE;
    this.x = this.#offset(width, bounds.width, centre.x + centre.width / 2);
    this.y = this.#offset(height, bounds.height, centre.y + centre.height / 2);
    this.pan(0, 0);
    this.moved = false;
    this.takeResize();
  }

  /**
   * Zooms in on a box if the scale is below the least.
   * @param {Box} box
   * @param {number} least
   */
  makeLegible({ x, y }, least) {
    if (this.scale < least) this.zoom(least / this.scale, { x: this.x + x * this.scale, y: this.y + y * this.scale });
  }

  /**
   * Pans as little as it takes for no part of bounds to be cut off while there is room on the other side.
   * @param {Box} bounds
   */
  gather(bounds) {
    /** @type {(offset: number, room: number, extent: number) => number} */
    const shift = (offset, room, extent) => {
      const last = room - extent * this.scale - VIEW_MARGIN;
      return clamp(offset, Math.min(VIEW_MARGIN, last), Math.max(VIEW_MARGIN, last)) - offset;
    };
    this.pan(
      shift(this.x, this.frame.clientWidth, bounds.width),
      shift(this.y, this.frame.clientHeight, bounds.height),
    );
  }

  /**
   * Along one axis, centres a point as far as that leaves no room unused.
   * @param {number} room
   * @param {number} extent
   * @param {number} point
   */
  #offset(room, extent, point) {
    const spare = room - extent * this.scale;
    if (spare >= 0) return spare / 2;
    return clamp(room / 2 - point * this.scale, spare - VIEW_MARGIN, VIEW_MARGIN);
  }

  /**
   * Pans as little as it takes to bring elements into sight, the first of them if not all fit.
   * @param {Element[]} elements
   */
  show(...elements) {
    const frame = this.frame.getBoundingClientRect();
    const margin = VIEW_MARGIN / 2;
    for (const element of elements.reverse()) {
      const box = element.getBoundingClientRect();
      this.pan(
        Math.max(frame.left + margin - box.left, Math.min(frame.right - margin - box.right, 0)),
        Math.max(frame.top + margin - box.top, Math.min(frame.bottom - margin - box.bottom, 0)),
      );
    }
  }

  /**
   * The wheel pans, or scrolls a long list of columns. Browsers report a pinch as the wheel with Ctrl.
   * @param {WheelEvent} event
   */
  #wheel(event) {
    if (event.ctrlKey || event.metaKey) {
      const { left, top } = this.frame.getBoundingClientRect();
      this.zoom(Math.exp(-clamp(event.deltaY, -25, 25) / 120), { x: event.clientX - left, y: event.clientY - top });
    } else {
      const list = event.target instanceof Element && event.target.closest(".rows");
      if (list && list.scrollHeight > list.clientHeight) return;
      this.pan(-event.deltaX, -event.deltaY);
    }
    event.preventDefault();
  }

  /** @param {PointerEvent} down */
  #drag(down) {
    if (down.button !== 0 || !down.isPrimary) return;
    if (down.target instanceof Element && down.target.closest("input, .rows")) return;
    const drag = new AbortController();
    let last = down;
    /** @param {PointerEvent} move */
    const follow = (move) => {
      const [dx, dy] = [move.clientX - last.clientX, move.clientY - last.clientY];
      if (!move.isPrimary || (last === down && Math.hypot(dx, dy) < DRAG_THRESHOLD)) return;
      // Capturing the pointer also keeps the drag from ending as a click on a card.
      this.frame.setPointerCapture(move.pointerId);
      this.pan(dx, dy);
      last = move;
    };
    addEventListener("pointermove", follow, { signal: drag.signal });
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, () => drag.abort(), { signal: drag.signal });
  }
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
