import { countryName, percent } from "../lib/format.js";
import { labelOf, WRITTEN_FOR, writtenOf } from "../lib/terms.js";
import { html, useLayoutEffect, useRef } from "../lib/ui.js";
import { asText } from "./fields.js";
import { NameInput } from "./name-input.js";

const STATUS = {
  missing: ["Not found", "Nothing was read for this field"],
  disputed: ["Differs", "The label and the supplied record differ"],
  supplied: ["Supplied", "From the herbarium's own record"],
  corrected: ["Corrected", "Set by a person"],
  accepted: ["Accepted", "Accepted unseen, after a random sample"],
  edited: ["Edited", "Not saved yet"],
};
const HINTS = { eventDate: "Such as 1934-04-17 or 17 Apr 1934", countryCode: "Such as Norway or NO" };

export const inputOf = (term) => document.getElementById(`field-${term}`);

/** The edit that copies a term to its twin "as written", or from it while empty, so that words are typed once. */
export function copyFor(term, draft) {
  const twin = WRITTEN_FOR[term] ?? (!draft.valueOf(term) && writtenOf(term));
  const text = twin && term !== "verbatimEventDate" && draft.valueOf(twin);
  return text && text !== draft.valueOf(term) ? { [term]: text } : null;
}

export function Field({ field, draft, readOnly, onFocus }) {
  const { term, confidence, parts } = field;
  const value = draft.valueOf(term);
  const status = term in draft.edits ? "edited" : field.status;
  const [word, meaning] =
    STATUS[status] ??
    (confidence === undefined ? [] : [percent(Math.floor(100 * confidence) / 100), "The reader's confidence"]);
  const control = {
    id: `field-${term}`,
    value,
    readOnly,
    placeholder: readOnly ? "" : (HINTS[term] ?? ""),
    spellcheck: false,
    autocomplete: "off",
    "data-term": term,
    "aria-describedby": `status-${term}`,
    onFocus: () => onFocus(term),
    onInput: (event) => draft.edit({ [term]: event.target.value }),
  };
  const characters = labelOf(term).length + asText(draft.specimen.record[term]).length;
  const complete = ({ scientificName, family }) => draft.edit({ scientificName, ...(family && { family }) });
  return html`<div class="field ${status}" style=${{ "--characters": characters }}>
      <label for=${control.id} title=${term}>${labelOf(term)}</label>
      ${term === "scientificName" ? html`<${NameInput} onComplete=${complete} ...${control} />` : html`<${Growing} ...${control} />`}
      ${term === "countryCode" && countryName(value) !== value && html`<span class="gloss">${countryName(value)}</span>`}
      <span class="status" id="status-${term}" title=${meaning}>
        ${status === "doubtful" && html`<span class="unseen">Doubtful: </span>`}${word}
      </span>
      ${
        field.stop &&
        !readOnly &&
        copyFor(term, draft) &&
        html`<p class="alternative copy">
          <button
            type="button"
            class="link"
            tabindex="-1"
            onMouseDown=${(event) => event.preventDefault()}
            onClick=${() => draft.edit(copyFor(term, draft))}
          >
            Copy from ${term in WRITTEN_FOR ? "above" : "below"}</button
          ><kbd>Ctrl D</kbd>
        </p>`
      }
      ${!readOnly && html`<${Alternative} term=${term} draft=${draft} />`}
    </div>
    ${
      parts.length > 0 &&
      html`<div class="parts">
        ${parts.map((part) => html`<${Field} key=${part.term} field=${part} draft=${draft} readOnly=${readOnly} onFocus=${onFocus} />`)}
      </div>`
    }`;
}

/** As high as its text, so that nothing is accepted out of sight. */
function Growing(control) {
  const area = useRef();
  useLayoutEffect(() => {
    area.current.style.height = 0;
    area.current.style.height = `${area.current.scrollHeight + 2}px`;
  }, [control.value]);
  return html`<textarea rows="1" ref=${area} ...${control}></textarea>`;
}

/** The value that another person, or the label, has for this term. */
function Alternative({ term, draft }) {
  const choose = (text) => () => {
    draft.edit({ [term]: text });
    inputOf(term).focus();
  };
  if (draft.clashes.includes(term)) {
    const theirs = asText(draft.specimen.record[term]);
    return html`<p class="alternative clash">
      <span>Saved meanwhile: <q>${theirs}</q></span>
      <button type="button" class="link" onClick=${choose(theirs)}>Take theirs</button>
      <button type="button" class="link" onClick=${choose(draft.edits[term])}>Keep mine</button>
    </p>`;
  }
  const { values = {} } = draft.specimen.disagreements.find((each) => each.term === term) ?? {};
  if ("corrected" in values || !("read" in values) || asText(values.read) === draft.valueOf(term)) return null;
  return html`<p class="alternative">
    <span>The label reads <q>${values.read}</q></span>
    <button type="button" class="link" onClick=${choose(asText(values.read))}>Use this</button>
  </p>`;
}
