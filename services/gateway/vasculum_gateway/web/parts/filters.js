import { refine } from "../lib/router.js";
import { html, useEffect, useRef } from "../lib/ui.js";
import { Choice, Labelled } from "./states.js";

export const RECORD_FILTERS = {
  family: "Family",
  genus: "Genus",
  species: "Species",
  country: "Country",
  collector: "Collector",
};
export const TYPE_FILTER = {
  type_status: [
    "Types",
    [
      ["", "All sheets"],
      ["type", "Types only"],
    ],
  ],
};

export const chosen = (filters, query) =>
  Object.fromEntries(Object.entries(query).filter(([name]) => Object.hasOwn(filters, name)));

/** Keeps its values in the address. `filters` gives each name a label, or a label and its options. */
export function Filters({ filters, query }) {
  const form = useRef();
  useEffect(() => {
    for (const name of Object.keys(filters)) {
      const control = form.current.elements[name];
      if (control !== document.activeElement) control.value = query[name] ?? "";
    }
  }, [query]);
  function apply(event) {
    event.preventDefault();
    refine(Object.fromEntries(new FormData(form.current)));
  }
  return html`<form class="filters" role="search" ref=${form} onChange=${apply} onSubmit=${apply}>
    ${Object.entries(filters).map(([name, filter]) => {
      const [label, options] = [filter].flat();
      return html`<${Labelled} label=${label}>
        ${options ? html`<${Choice} name=${name} options=${options} />` : html`<input type="search" name=${name} />`}
      <//>`;
    })}
    <button>Apply</button>
    ${
      Object.keys(chosen(filters, query)).length > 0 &&
      html`<button
        type="button"
        class="link"
        onClick=${() => refine(Object.fromEntries(Object.keys(filters).map((name) => [name, ""])))}
      >
        Clear
      </button>`
    }
  </form>`;
}
