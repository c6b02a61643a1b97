import { collectionPath, get, send } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { html, useLoad, useWorkspace } from "../../lib/ui.js";
import { Dialog } from "../../parts/dialog.js";
import { Choice, Failure, Labelled } from "../../parts/states.js";
import { toast } from "../../parts/toast.js";

export const assignees = (reviewers) => [["", "Nobody"], ...reviewers.map(({ holder }) => [holder, holder])];

/** Without a `selection`, the batch is taken from the whole collection. */
export function NewBatch({ selection, onChange, onClose }) {
  const { collection } = useWorkspace();
  const path = collectionPath(collection);
  const people = useLoad((signal) => get(`${path}/reviewers`, {}, signal), []);
  async function create(values) {
    const batch = await send("POST", `${path}/batches`, { ...values, selection });
    toast(`${batch.name} holds ${plural(batch.specimens, "sheet")}.`);
    onChange();
  }
  return html`<${Dialog} title="New batch" confirm="Create" onSubmit=${create} onClose=${onClose}>
    <p>It takes the ${selection && "selected "}sheets that wait for review and are in no other batch.</p>
    <${Labelled} label="Name"><input name="name" required maxlength="200" /><//>
    <${Labelled} label="Assign to"><${Choice} name="assignee" options=${assignees(people.data?.reviewers ?? [])} /><//>
    <${Labelled} label="At most so many sheets (optional)"><input name="size" type="number" min="1" /><//>
    <${Failure} error=${people.error} retry=${people.reload} />
  <//>`;
}
