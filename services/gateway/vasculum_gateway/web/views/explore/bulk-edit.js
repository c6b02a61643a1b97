import { collectionPath, finished, send } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { GROUPS, labelOf } from "../../lib/terms.js";
import { html, useWorkspace } from "../../lib/ui.js";
import { Dialog } from "../../parts/dialog.js";
import { Choice, Labelled } from "../../parts/states.js";
import { toast } from "../../parts/toast.js";

export function BulkEdit({ selection, size, onChange, onClose }) {
  const { collection, me, vocabulary } = useWorkspace();
  const path = collectionPath(collection);
  const terms = new Set([...Object.values(GROUPS).flat(), ...Object.keys(vocabulary.terms).sort()]);
  terms.delete("occurrenceID");

  async function edit({ term, value = null, overwrite }) {
    const job = await finished(
      await send("POST", `${path}/edits`, { selection, term, value, overwrite: Boolean(overwrite) }),
    );
    const { changed = 0, kept } = job.result ?? {};
    async function undo() {
      await finished(
        await send("POST", `${path}/rollbacks`, { holder: me.holder, since: job.created_at, until: job.updated_at }),
      );
      toast("Undone.");
      onChange();
    }
    const spared = kept ? ` Left ${plural(kept, "earlier correction")} alone.` : "";
    toast(`Changed ${plural(changed, "specimen")}.${spared}`, changed > 0 && undo);
    onChange();
  }
  return html`<${Dialog} title="Edit ${plural(size, "specimen")}" confirm="Apply" onSubmit=${edit} onClose=${onClose}>
    <${Labelled} label="Field"
      ><${Choice} name="term" required options=${[["", "Choose…"], ...[...terms].map((term) => [term, labelOf(term)])]}
    /><//>
    <${Labelled} label="New value (leave blank to empty the field)"><input name="value" /><//>
    <label class="tick"><input type="checkbox" name="overwrite" />Also where somebody has corrected this field</label>
  <//>`;
}
