// A sheet beside its fields. In the queue, `onAccepted(saved, edits)` moves on to the next.
import { get, send, specimenPath } from "../lib/api.js";
import { moment, plural } from "../lib/format.js";
import { sheetLink } from "../lib/router.js";
import { labelOf } from "../lib/terms.js";
import { html, useAction, useKeys, useLayoutEffect, useLoad, useRef, useState, useWorkspace } from "../lib/ui.js";
import { Icon } from "../parts/icon.js";
import { Choice, Failure } from "../parts/states.js";
import { toast } from "../parts/toast.js";
import { Viewer } from "../parts/viewer.js";
import { Deletion, Determinations, History, LabelText } from "./details.js";
import { useDraft } from "./draft.js";
import { copyFor, Field, inputOf } from "./field.js";
import { asText, evidenceOf, groupsOf, stopsOf, targetOf, viewsOf } from "./fields.js";
import { Suggestions } from "./suggestions.js";

export function Editor({ specimen: loaded, sampled, onAccepted, onUndo }) {
  const { canWrite, isAdmin, vocabulary } = useWorkspace();
  const draft = useDraft(loaded);
  const { specimen } = draft;
  const path = specimenPath(specimen);
  const action = useAction();
  const history = useLoad((signal) => canWrite && get(`${path}/changes`, {}, signal), [specimen.revision]);
  const [added, setAdded] = useState([]);
  const [look, setLook] = useState({ target: onAccepted && targetOf(specimen) });
  const visited = useRef(new Set());
  const form = useRef();
  const accepted = history.data?.accepted ?? [];
  const groups = groupsOf(specimen, {
    sure: vocabulary.sure,
    accepted,
    sampled,
    added,
    edited: Object.keys(draft.edits),
  });
  const stops = stopsOf(groups);

  function lookAt(term) {
    visited.current.add(term);
    setAdded((now) => (now.includes(term) ? now : [...now, term])); // so that emptying a field does not remove it
    setLook({ term, target: targetOf(specimen, term) });
  }
  function nextLabel() {
    const views = viewsOf(specimen);
    const at = views.findIndex((view) => String(view.box) === String(look.target?.box));
    setLook({ term: look.term, target: views[(at + 1) % views.length] });
  }
  function focusNextDoubt() {
    const input = inputOf(stops.find((term) => !visited.current.has(term)));
    input?.focus();
    input?.select();
    return Boolean(input);
  }
  useLayoutEffect(() => void ((onAccepted && focusNextDoubt()) || form.current.focus()), []);
  useLayoutEffect(() => look.added && inputOf(look.added).focus(), [look]);
  const refused =
    action.error?.status === 422 &&
    Object.keys(draft.edits).find((term) => action.error.message.match(/\w+/)?.[0] === term);
  useLayoutEffect(() => void (refused && inputOf(refused).focus()), [action.error]);

  const save = () => draft.dirty && action.run(async () => (await draft.save()) && toast("Saved."));
  const accept = () =>
    action.run(async () => {
      const saved = await draft.save({ reviewed: true });
      if (saved) onAccepted?.(saved, draft.edits);
    });
  const undo = (revision) => action.run(async () => draft.show(await send("POST", `${path}/undo`, { revision })));
  const protect = (wanted) =>
    action.run(async () => {
      const saved = await draft.save({ protected: wanted });
      if (saved?.protected && !wanted) toast("It stays protected, because its taxon is on the collection's list.");
    });

  function enter({ target }) {
    if (target.closest("button, a, select, summary, [role=alert]")) return false;
    if (!onAccepted) save();
    else if (!focusNextDoubt()) accept();
  }
  function escape({ target: { dataset } }) {
    if (dataset.term in draft.edits) draft.edit({ [dataset.term]: asText(specimen.record[dataset.term]) });
    else setLook({ ...look, target: {} });
  }
  const writing = {
    Enter: enter,
    "Ctrl+Enter": accept,
    "Ctrl+d": ({ target }) => draft.edit(copyFor(target.dataset.term, draft) ?? {}),
    "Ctrl+s": () => void save(),
    "Ctrl+z": () => Boolean(onUndo) && !draft.dirty && onUndo(),
  };
  useKeys({ Escape: escape, F4: nextLabel, ...(canWrite && writing) });

  function addField(term) {
    setAdded([...added, term]);
    setLook({ ...look, added: term });
  }
  const addable = Object.keys(vocabulary.terms).filter((term) => term !== "occurrenceID");
  const checked = !stops.some((term) => !visited.current.has(term));

  return html`<div class="bench">
    <${Viewer}
      specimen=${specimen}
      target=${look.target}
      onNextLabel=${viewsOf(specimen).length > 1 && nextLabel}
      marks=${evidenceOf(specimen, look.term)}
    />
    <section class="record" aria-label="Record of ${specimen.id}" tabindex="-1" ref=${form}>
      <${Heading} specimen=${specimen} doubts=${stops.length} sampled=${sampled} />
      <div class="fields">
        ${specimen.record.informationWithheld && html`<p class="notice">${specimen.record.informationWithheld}</p>`}
        ${groups.map(
          ([heading, fields]) =>
            html`<fieldset key=${heading}>
              <legend>${heading}</legend>
              ${fields.map((field) => html`<${Field} key=${field.term} field=${field} draft=${draft} readOnly=${!canWrite} onFocus=${lookAt} />`)}
            </fieldset>`,
        )}
        ${
          canWrite &&
          html`<div class="row">
            <${Choice}
              aria-label="Add a field"
              value=""
              options=${[["", "Add a field…"], ...addable.map((it) => [it, labelOf(it)]).sort(([, a], [, b]) => a.localeCompare(b))]}
              onChoose=${addField}
            />
            <button type="button" onClick=${() => protect(!specimen.protected)}>
              ${specimen.protected ? "Lift protection" : "Protect locality"}
            </button>
            ${isAdmin && !onAccepted && html`<${Deletion} specimen=${specimen} />`}
          </div>`
        }
        <${Determinations} specimen=${specimen} />
        <${LabelText} specimen=${specimen} />
        ${canWrite && html`<${History} history=${history} onUndo=${undo} />`}
      </div>
      ${
        !specimen.reviewed_at &&
        specimen.reading?.warnings.length > 0 &&
        html`<ul class="warnings" aria-label="Warnings">
          ${specimen.reading.warnings.map((text) => html`<li>${text}</li>`)}
        </ul>`
      }
      ${canWrite && html`<${Suggestions} draft=${draft} />`}
      ${draft.overtaken && html`<${Overtaken} overtaken=${draft.overtaken} history=${history.data} />`}
      <${Failure}
        error=${refused ? { message: action.error.message.replace(refused, labelOf(refused)) } : action.error}
      />
      ${
        canWrite &&
        html`<footer>
          <button type="button" disabled=${!draft.dirty} onClick=${save}>Save</button>
          <button type="button" class="primary" aria-busy=${action.busy} onClick=${accept}>
            ${onAccepted ? "Accept and go on" : "Mark as reviewed"}
            <kbd>${onAccepted && checked ? "Enter" : "Ctrl Enter"}</kbd>
          </button>
        </footer>`
      }
    </section>
  </div>`;
}

function Heading({ specimen, doubts, sampled }) {
  const { reviewed_at, reviewed_by } = specimen;
  const review = reviewed_by ? `Reviewed by ${reviewed_by}` : "Accepted unseen";
  return html`<header>
    <h2>${specimen.id}</h2>
    ${reviewed_at && html`<span class="chip good" title=${moment(reviewed_at)}>${review}</span>`}
    ${doubts > 0 && html`<span class="chip doubt">${sampled ? "In a sample: check every field" : `${plural(doubts, "field")} to check`}</span>`}
    ${specimen.protected && html`<span class="chip">Protected</span>`}
    ${specimen.images.length > 0 && html`<a class="button" href=${sheetLink(specimen, "similar")}><${Icon} name="similar" />Similar</a>`}
  </header>`;
}

/** Takes the focus, so that a second Enter cannot pass over it. */
function Overtaken({ overtaken, history }) {
  const notice = useRef();
  useLayoutEffect(() => notice.current.focus(), [overtaken]);
  const latest = history?.changes.find(
    (change) => overtaken.changed.includes(change.term) || change.term === "reviewed",
  );
  const what = overtaken.changed.length
    ? `changed ${overtaken.changed.map(labelOf).join(", ")}`
    : "reviewed this sheet";
  return html`<p class="notice doubt" role="alert" tabindex="-1" ref=${notice}>
    Not saved: ${latest?.undone_by ?? latest?.holder ?? "somebody"} ${what} while you had it open. The form now shows
    that, with your edits on top. Check it and save again.
  </p>`;
}
