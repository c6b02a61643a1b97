// What lies below the fields: determinations, the labels' text, the history of changes, and deleting the sheet.
import { send, specimenPath } from "../lib/api.js";
import { joined, moment } from "../lib/format.js";
import { go, link } from "../lib/router.js";
import { labelOf } from "../lib/terms.js";
import { html, useState } from "../lib/ui.js";
import { Dialog } from "../parts/dialog.js";
import { Loaded, Name } from "../parts/states.js";
import { keepDraft } from "./draft.js";

const FLAGS = {
  reviewed: ["Returned to the queue", "Accepted the sheet"],
  protected: ["Lifted the locality's protection", "Protected the locality"],
};

export const Determinations = ({ specimen: { identifications } }) =>
  identifications.length > 1 &&
  html`<details>
    <summary>Determinations <span class="count">${identifications.length}</span></summary>
    <ol class="entries">
      ${identifications.map(
        (each) =>
          html`<li>
            <${Name} name=${each.scientificName ?? each.verbatimIdentification} />
            <p class="faint">${joined(each.identifiedBy, each.dateIdentified, each.typeStatus)}</p>
          </li>`,
      )}
    </ol>
  </details>`;

export const LabelText = ({ specimen: { reading } }) =>
  reading?.text &&
  html`<details>
    <summary>Text as read</summary>
    <pre>${reading.text}</pre>
  </details>`;

export function History({ history, onUndo }) {
  const revisions = [...Map.groupBy(history.data?.changes ?? [], (change) => change.revision)];
  const entry = ([revision, changes]) =>
    html`<li>
      <header>
        <strong>${changes[0].holder}</strong>
        <time class="faint" datetime=${changes[0].at}>${moment(changes[0].at)}</time>
        ${
          changes.some((change) => !change.undone_by) &&
          html`<button type="button" class="link" onClick=${() => onUndo(revision)}>Undo</button>`
        }
      </header>
      ${changes.map((change) => html`<${Change} ...${change} />`)}
    </li>`;
  return html`<details>
    <summary>History <span class="count">${revisions.length}</span></summary>
    <${Loaded} from=${history}>
      ${() =>
        revisions.length
          ? html`<ol class="entries">
              ${revisions.map(entry)}
            </ol>`
          : html`<p class="faint">Nobody has changed this record.</p>`}
    <//>
  </details>`;
}

const Change = ({ term, old, new: value, undone_by, undone_at }) =>
  html`<p class=${undone_by ? "faint" : ""}>
    ${FLAGS[term]?.[+value] ?? html`${labelOf(term)}: <del>${old ?? "empty"}</del> → <ins>${value ?? "empty"}</ins>`}
    ${undone_by && ` (undone by ${undone_by}, ${moment(undone_at)})`}
  </p>`;

export function Deletion({ specimen }) {
  const [asking, setAsking] = useState(false);
  async function remove() {
    await send("DELETE", specimenPath(specimen));
    keepDraft(specimen, {});
    go(link(specimen.collection, "explore"));
  }
  return html`<button type="button" onClick=${() => setAsking(true)}>Delete…</button> ${
      asking &&
      html`<${Dialog}
        title="Delete ${specimen.id}"
        confirm="Delete for good"
        onSubmit=${remove}
        onClose=${() => setAsking(false)}
      >
        <p>Its record, its history and the stored copy of its image are removed. This cannot be undone.</p>
      <//>`
    }`;
}
