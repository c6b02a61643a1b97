// A scatter plot with pan and zoom. It writes pixels itself: 100,000 canvas paths a frame would stutter.
import { NO_COLOUR } from "../../lib/palette.js";

const BACKGROUND = "#fbfbf9";
const REACH = 12; // of the pointer, in CSS pixels
const TIP = { width: 200, height: 320, gap: 14 };
const PAN_KEYS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

/** "#rrggbb" as the little-endian word of an opaque pixel. */
const word = (colour) => Number(`0xff${colour.match(/\w\w/g).reverse().join("")}`);

export class Plot {
  #centre = [0.5, 0.5];
  #magnification = 1;
  #drag = null;
  #frame = 0;

  constructor(canvas, { x, y }, { onHover, onPick }) {
    Object.assign(this, { canvas, onHover, onPick, x: Float32Array.from(x), y: Float32Array.from(y) });
    this.resizing = new ResizeObserver(() => this.#redraw());
    this.resizing.observe(canvas);
    canvas.onpointerdown = (event) => this.#grab(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = (event) => this.#release(event);
    canvas.onpointerleave = () => onHover(null);
    canvas.onkeydown = (event) => this.#press(event);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), event.offsetX, event.offsetY);
    };
  }

  stop() {
    this.resizing.disconnect();
    cancelAnimationFrame(this.#frame);
  }

  /** Points of other groups are grey, and lie below the coloured ones. */
  paint(codes, groups) {
    const grey = word(NO_COLOUR);
    const words = new Map(groups.map((group) => [group.code, word(group.colour)]));
    this.colours = Uint32Array.from(codes, (code) => words.get(code) ?? grey);
    const points = [...codes.keys()];
    this.order = Uint32Array.from(
      [true, false].flatMap((below) => points.filter((point) => (this.colours[point] === grey) === below)),
    );
    this.#redraw();
  }

  reset() {
    [this.#centre, this.#magnification] = [[0.5, 0.5], 1];
    this.#redraw();
  }

  /** The place below the given pixel stays there. */
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const before = this.#view();
    this.#magnification = Math.min(2000, Math.max(0.5, this.#magnification * factor));
    const after = this.#view();
    const grown = after.scale / before.scale;
    this.#pan(x - after.left - (x - before.left) * grown, y - after.top - (y - before.top) * grown);
  }

  /** A point lies at (left + x * scale, top + y * scale), in CSS pixels. */
  #view() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = 0.9 * Math.min(width, height) * this.#magnification;
    return { scale, left: width / 2 - this.#centre[0] * scale, top: height / 2 - this.#centre[1] * scale };
  }

  #pan(...pixels) {
    const { scale } = this.#view();
    this.#centre = this.#centre.map((value, axis) => value - pixels[axis] / scale);
    this.onHover(null);
    this.#redraw();
  }

  #grab({ offsetX, offsetY, pointerId }) {
    this.#drag = { x: offsetX, y: offsetY, distance: 0 };
    this.canvas.setPointerCapture(pointerId);
  }

  #move({ offsetX: x, offsetY: y }) {
    if (!this.#drag) return this.onHover(this.#nearest(x, y));
    const step = [x - this.#drag.x, y - this.#drag.y];
    this.#drag = { x, y, distance: this.#drag.distance + Math.hypot(...step) };
    this.#pan(...step);
  }

  #release({ offsetX, offsetY }) {
    const picked = this.#drag?.distance < 4 && this.#nearest(offsetX, offsetY);
    this.#drag = null;
    if (picked) this.onPick(picked.index);
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (PAN_KEYS[event.key]) this.#pan(...PAN_KEYS[event.key]);
    else if (["+", "=", "-"].includes(event.key)) this.zoom(event.key === "-" ? 1 / 1.6 : 1.6);
    else return;
    event.preventDefault();
  }

  #nearest(x, y) {
    const { scale, left, top } = this.#view();
    let [index, least] = [-1, REACH ** 2];
    for (let point = 0; point < this.x.length; point++) {
      const distance = (left + this.x[point] * scale - x) ** 2 + (top + this.y[point] * scale - y) ** 2;
      if (distance < least) [index, least] = [point, distance];
    }
    const place = {
      left: x + TIP.gap + TIP.width < this.canvas.clientWidth ? x + TIP.gap : x - TIP.gap - TIP.width,
      top: Math.max(0, Math.min(y + TIP.gap, this.canvas.clientHeight - TIP.height)),
    };
    return index < 0 ? null : { index, place };
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { canvas, x, y, colours, order } = this;
    const density = Math.min(2, devicePixelRatio);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.max(1, Math.round(side * density)),
    );
    if (this.image?.width !== width || this.image.height !== height) {
      Object.assign(canvas, { width, height });
      this.image = new ImageData(width, height);
    }
    const view = this.#view();
    const [scale, left, top] = [view.scale * density, view.left * density, view.top * density];
    const radius = density * Math.min(5.5, Math.max(1, (0.22 * view.scale) / Math.sqrt(x.length)));
    const disc = discOffsets(radius, width);
    const pixels = new Uint32Array(this.image.data.buffer).fill(word(BACKGROUND));
    for (let turn = 0; turn < order.length; turn++) {
      const point = order[turn];
      const column = Math.round(left + x[point] * scale);
      const row = Math.round(top + y[point] * scale);
      if (column < radius || column >= width - radius || row < radius || row >= height - radius) continue;
      const centre = row * width + column;
      const colour = colours[point];
      for (let each = 0; each < disc.length; each++) pixels[centre + disc[each]] = colour;
    }
    canvas.getContext("2d").putImageData(this.image, 0, 0);
  }
}

/** Where a disc's pixels lie relative to its centre, in an image of this width. */
function discOffsets(radius, width) {
  const steps = Array.from({ length: 2 * Math.floor(radius) + 1 }, (_, index) => index - Math.floor(radius));
  return Int32Array.from(
    steps.flatMap((down) =>
      steps.filter((across) => Math.hypot(down, across) <= radius).map((across) => down * width + across),
    ),
  );
}
