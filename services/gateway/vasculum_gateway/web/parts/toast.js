import { html, useEffect, useListener, useState } from "../lib/ui.js";
import { IconButton } from "./icon.js";

const SHOWN_FOR = 10_000;

/** A passing message, with an Undo button if `undo` is given. */
export const toast = (text, undo) => dispatchEvent(new CustomEvent("toast", { detail: { text, undo } }));

export function Toasts() {
  const [shown, setShown] = useState(null);
  useListener(window, "toast", (event) => setShown(event.detail));
  useEffect(() => {
    const timer = setTimeout(() => setShown(null), SHOWN_FOR);
    return () => clearTimeout(timer);
  }, [shown]);
  function undo() {
    setShown(null);
    shown.undo().catch((error) => toast(error.message));
  }
  return html`<div role="status">
    ${
      shown &&
      html`<div class="toast">
        <span>${shown.text}</span>
        ${shown.undo && html`<button type="button" onClick=${undo}>Undo</button>`}
        <${IconButton} icon="close" label="Close message" onClick=${() => setShown(null)} />
      </div>`
    }
  </div>`;
}
