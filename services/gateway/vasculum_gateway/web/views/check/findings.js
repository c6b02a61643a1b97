// What mislabels and duplicates share: a paged list of findings, each to accept or dismiss.
import { analysis, collectionPath, send, specimenPath } from "../../lib/api.js";
import { moment, number } from "../../lib/format.js";
import { refine } from "../../lib/router.js";
import { createContext, html, useAction, useContext, useLoad, useMemo, useState, useWorkspace } from "../../lib/ui.js";
import { Failure, Loaded } from "../../parts/states.js";

const PAGE = 20;
/** The findings that were settled or reopened on this page. They stay on screen, but have left the server's list. */
const Departed = createContext();

/** A new name is a new determination: the last determiner must not be credited with it, and the old name is kept. */
export function renaming({ record }, values, { holder }) {
  const earlier = [record.scientificName, record.identifiedBy, record.dateIdentified].filter(Boolean).join(", ");
  return {
    ...values,
    identifiedBy: holder === "admin" ? null : holder, // the first key is nobody's in particular
    dateIdentified: new Date().toLocaleDateString("sv"), // ISO 8601, in the user's time zone
    previousIdentifications: [record.previousIdentifications, earlier].filter(Boolean).join(" | ") || null,
  };
}

/** `children` is a function of the answer; `controls` go above it. */
export function Findings({ kind, query, options, controls, children }) {
  const { collection } = useWorkspace();
  const offset = Number(query.offset) || 0;
  const wanted = { ...options, dismissed: query.dismissed, offset, limit: PAGE };
  const loaded = useLoad(
    (signal) => analysis(`${collectionPath(collection)}/${kind}`, wanted, signal),
    [JSON.stringify(wanted)],
  );
  const { total = 0, computed_at, job } = loaded.data ?? {};
  const departed = useMemo(() => new Set(), [loaded.data]);
  function next() {
    if (departed.size === PAGE) loaded.reload();
    else refine({ offset: offset + PAGE - departed.size });
  }
  return html`<div class="page">
    <div class="row options">
      ${controls}
      <label class="tick grow">
        <input
          type="checkbox"
          checked=${Boolean(query.dismissed)}
          onChange=${(event) => refine({ dismissed: event.target.checked || "", offset: "" })}
        />
        Show the settled ones
      </label>
      ${computed_at && html`<span class="faint">As of ${moment(computed_at)}</span>`}
      ${job && html`<button type="button" onClick=${loaded.reload}>Look for the newer result</button>`}
    </div>
    <${Departed.Provider} value=${departed}
      ><${Loaded} from=${loaded} text="Going through the collection. A large one takes some minutes…">${children}<//><//
    >
    ${
      (total > PAGE || offset > 0) &&
      html`<nav class="row" aria-label="Pages">
        <button type="button" disabled=${!offset} onClick=${() => refine({ offset: Math.max(0, offset - PAGE) })}>
          Previous
        </button>
        <span
          >${number(Math.min(total, offset + 1))} to ${number(Math.min(total, offset + PAGE))} of ${number(total)}</span
        >
        <button type="button" disabled=${offset + PAGE >= total} onClick=${next}>Next</button>
      </nav>`
    }
  </div>`;
}

/** `choices` are pairs of a label and a function that does the work and resolves to the specimens it saved. */
export function Finding({ id, label, title, choices, dismissed, dismiss, children }) {
  const { canWrite } = useWorkspace();
  const action = useAction();
  const [outcome, setOutcome] = useState(dismissed ? { text: "Settled", saved: [] } : null);
  useContext(Departed)[Boolean(outcome) === dismissed ? "delete" : "add"](id);
  const settle = (text, work) => () => action.run(async () => setOutcome({ text, saved: (await work()) ?? [] }));
  const undo = () =>
    action.run(async () => {
      for (const specimen of outcome.saved)
        await send("POST", `${specimenPath(specimen)}/undo`, { revision: specimen.revision });
      await dismiss(false);
      setOutcome(null);
    });
  return html`<article class="panel finding ${outcome ? "settled" : ""}" aria-label=${label}>
    <header>
      <h2>${title}</h2>
      ${outcome && html`<span class="chip good" role="status">${outcome.text}</span>`}
      ${
        canWrite &&
        (outcome
          ? html`<button type="button" onClick=${undo}>${outcome.saved.length ? "Undo" : "Reopen"}</button>`
          : html`<button type="button" onClick=${settle("Dismissed", () => dismiss(true))}>Dismiss</button>
              ${choices.map(([text, work]) => html`<button type="button" aria-busy=${action.busy} onClick=${settle("Accepted", work)}>${text}</button>`)}`)
      }
    </header>
    <${Failure} error=${action.error} />
    ${children}
  </article>`;
}
