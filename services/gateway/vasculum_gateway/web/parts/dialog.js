import { html, submitting, useAction, useLayoutEffect, useRef } from "../lib/ui.js";
import { Failure } from "./states.js";

/** A modal form. It closes once `onSubmit(values)` has succeeded, and shows the cause if that fails. */
export function Dialog({ title, confirm, onSubmit, onClose, children }) {
  const dialog = useRef();
  const action = useAction();
  useLayoutEffect(() => dialog.current.showModal(), []);
  const submit = (values) =>
    action.run(async () => {
      await onSubmit(values);
      dialog.current?.close();
    });
  return html`<dialog ref=${dialog} aria-label=${title} onClose=${onClose}>
    <form onSubmit=${submitting(submit)}>
      <h2>${title}</h2>
      ${children}
      <${Failure} error=${action.error} />
      <footer>
        <button type="button" onClick=${() => dialog.current.close()}>${action.busy ? "Close" : "Cancel"}</button>
        <button class="primary" aria-busy=${action.busy}>${confirm}</button>
      </footer>
    </form>
  </dialog>`;
}
