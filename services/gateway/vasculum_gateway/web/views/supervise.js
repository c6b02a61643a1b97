// Batches and who has them, their samples, and each person's work.
import { collectionPath, get, send } from "../lib/api.js";
import { number } from "../lib/format.js";
import { link } from "../lib/router.js";
import { html, useAction, useLoad, useState, useWorkspace } from "../lib/ui.js";
import { Dialog } from "../parts/dialog.js";
import { Choice, Failure, Loaded, Panel, Table } from "../parts/states.js";
import { assignees, NewBatch } from "./supervise/new-batch.js";
import { People } from "./supervise/people.js";
import { Sample } from "./supervise/sample.js";

export function Supervise({ query }) {
  const { collection, isAdmin } = useWorkspace();
  const path = collectionPath(collection);
  const loaded = useLoad(async (signal) => {
    const [{ batches }, { reviewers }] = await Promise.all([
      get(`${path}/batches`, {}, signal),
      get(`${path}/reviewers`, {}, signal),
    ]);
    return { batches, reviewers };
  }, []);
  const sampled = loaded.data?.batches.find((batch) => String(batch.id) === query.batch);
  return html`<div class="page">
    <h1>Supervise</h1>
    ${!isAdmin && html`<p class="notice">Assigning batches, accepting unseen and rolling back others need a key with the role admin.</p>`}
    <${Loaded} from=${loaded}>
      ${({ batches, reviewers }) =>
        html`<${Batches} batches=${batches} reviewers=${reviewers} onChange=${loaded.reload} />
          ${sampled && html`<${Sample} key=${sampled.id} batch=${sampled} onChange=${loaded.reload} />`}
          <${People} reviewers=${reviewers} onChange=${loaded.reload} />`}
    <//>
    <p class="faint">
      To edit one field on many sheets, select them in <a href=${link(collection, "explore")}>Explore</a>.
    </p>
  </div>`;
}

function Batches({ batches, reviewers, onChange }) {
  const { collection, isAdmin } = useWorkspace();
  const action = useAction();
  const [creating, setCreating] = useState(false);
  const [dissolving, setDissolving] = useState(null);
  const pathOf = (batch) => `${collectionPath(collection)}/batches/${batch.id}`;
  const assign = (batch, assignee) =>
    action.run(() => send("PATCH", pathOf(batch), { assignee: assignee || null }).then(onChange));

  function row(batch) {
    const { id, name, assignee, specimens, waiting, sampled, sample_waiting } = batch;
    return html`<tr key=${id}>
      <th scope="row"><a href=${link(collection, "explore", { batch: id })}>${name}</a></th>
      <td>
        <${Choice}
          aria-label="Assignee of ${name}"
          disabled=${!isAdmin}
          value=${assignee ?? ""}
          options=${assignees(reviewers)}
          onChoose=${(to) => assign(batch, to)}
        />
      </td>
      <td>
        <span class="row"
          ><progress aria-hidden="true" max=${specimens} value=${specimens - waiting}></progress
          >${number(specimens - waiting)} of ${number(specimens)}</span
        >
      </td>
      <td>
        <a href=${link(collection, "supervise", { batch: id })}
          >${sampled ? `${sampled - sample_waiting} of ${sampled} reviewed` : "Not drawn"}</a
        >
      </td>
      <td class="actions">
        ${waiting > 0 && html`<a href=${link(collection, "review", { batch: id })}>Review</a>`}
        ${isAdmin && html`<button type="button" class="link" onClick=${() => setDissolving(batch)}>Dissolve</button>`}
      </td>
    </tr>`;
  }
  return html`<${Panel}
    title="Batches"
    actions=${isAdmin && html`<button type="button" class="primary" onClick=${() => setCreating(true)}>New batch</button>`}
  >
    ${
      batches.length
        ? html`<${Table} columns=${["Batch", "Assigned to", "Done", "Random sample", ""]}>${batches.map(row)}<//>`
        : html`<p class="faint">
            No batches yet. A batch puts sheets into one person's queue, and lets you measure the reader on a random
            sample of them.
          </p>`
    }
    <${Failure} error=${action.error} />
    ${creating && html`<${NewBatch} onChange=${onChange} onClose=${() => setCreating(false)} />`}
    ${
      dissolving &&
      html`<${Dialog}
        title="Dissolve ${dissolving.name}"
        confirm="Dissolve"
        onSubmit=${() => send("DELETE", pathOf(dissolving)).then(onChange)}
        onClose=${() => setDissolving(null)}
      >
        <p>Its waiting sheets return to the common queue, and its sample is forgotten. Reviews and corrections stay.</p>
      <//>`
    }
  <//>`;
}
