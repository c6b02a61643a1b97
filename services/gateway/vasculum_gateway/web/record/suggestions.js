import { get, specimenPath } from "../lib/api.js";
import { sheetLink } from "../lib/router.js";
import { labelOf } from "../lib/terms.js";
import { html, useKeys, useLoad } from "../lib/ui.js";
import { asText } from "./fields.js";

const BASIS = {
  image: "From the same image",
  gathering: "From a duplicate",
  "neighbouring numbers": "From the collector's neighbouring numbers",
};

/** What duplicates say about fields that are empty here. Taking it only fills the form. */
export function Suggestions({ draft }) {
  const { specimen } = draft;
  const loaded = useLoad((signal) => get(`${specimenPath(specimen)}/suggestions`, {}, signal), [specimen.revision]);
  const open = (loaded.data?.suggestions ?? [])
    .map((each) => ({ ...each, values: Object.entries(each.values).filter(([term]) => !draft.valueOf(term)) }))
    .filter((each) => each.values.length);
  const take = ({ values }) => draft.edit(Object.fromEntries(values.map(([term, value]) => [term, asText(value)])));
  useKeys({ F2: () => open.length > 0 && take(open[0]) });
  return html`<div class="suggestions" aria-live="polite">
    ${open.slice(0, 1).map(
      (suggestion) =>
        html`<section aria-label="Suggestion">
          <header>
            <h3>${BASIS[suggestion.basis]}</h3>
            ${suggestion.sources.slice(0, 3).map((sheet) => html`<a href=${sheetLink(sheet)}>${sheet.id}</a>`)}
            <button type="button" onClick=${() => take(suggestion)}>Fill in <kbd>F2</kbd></button>
          </header>
          <dl>
            ${suggestion.values.map(
              ([term, value]) =>
                html`<dt>${labelOf(term)}</dt>
                  <dd>${value}</dd>`,
            )}
          </dl>
        </section>`,
    )}
  </div>`;
}
