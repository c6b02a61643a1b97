import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";

const SMALLEST = 8;

/** Covers its parent, and calls `onDone` with two corners in pixels, or with none if the user gives up. */
export function Lasso({ onDone }) {
  const cover = useRef();
  const start = useRef(null);
  const [outline, setOutline] = useState(null);
  useLayoutEffect(() => cover.current.focus(), []);

  function span({ offsetX, offsetY }) {
    const [x, y] = start.current;
    return {
      left: Math.min(x, offsetX),
      top: Math.min(y, offsetY),
      width: Math.abs(x - offsetX),
      height: Math.abs(y - offsetY),
    };
  }
  function begin(event) {
    start.current = [event.offsetX, event.offsetY];
    cover.current.setPointerCapture(event.pointerId);
  }
  function end(event) {
    const { left, top, width, height } = span(event);
    start.current = null;
    if (Math.min(width, height) >= SMALLEST) onDone([left, top], [left + width, top + height]);
  }
  function press({ key }) {
    if (key === "Escape") onDone();
    if (key === "Enter") onDone([0, 0], [cover.current.clientWidth, cover.current.clientHeight]);
  }
  return html`<div
    class="lasso"
    ref=${cover}
    tabindex="0"
    onPointerDown=${begin}
    onPointerMove=${(event) => start.current && setOutline(span(event))}
    onPointerUp=${(event) => start.current && end(event)}
    onKeyDown=${press}
  >
    <p>Drag over a leaf or a flower, or press Enter for all that is in view.</p>
    ${outline && html`<div class="mark" style=${outline}></div>`}
  </div>`;
}
