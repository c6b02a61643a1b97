import { call, collectionPath, get } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { go } from "../../lib/router.js";
import { html, useAction, useState, useWorkspace } from "../../lib/ui.js";
import { Dialog } from "../../parts/dialog.js";
import { Failure, Labelled, Panel } from "../../parts/states.js";

export function Removal() {
  const { collection, reloadCollections } = useWorkspace();
  const action = useAction();
  const [doomed, setDoomed] = useState(null);
  const ask = () => action.run(async () => setDoomed(await get(collectionPath(collection))));
  async function remove({ name }) {
    if (name !== collection) throw new Error(`That is not this collection's name, ${collection}.`);
    await call("DELETE", collectionPath(collection), { query: { specimens: doomed.specimens } });
    await reloadCollections();
    go("#/");
  }
  return html`<${Panel}
    title="Delete the collection"
    actions=${html`<button type="button" onClick=${ask}>Delete…</button>`}
  >
    <p class="faint">Only a backup brings it back. Scans that were imported in place are left where they are.</p>
    <${Failure} error=${action.error} />
    ${
      doomed &&
      html`<${Dialog}
        title="Delete ${plural(doomed.specimens, "specimen")}"
        confirm="Delete for good"
        onSubmit=${remove}
        onClose=${() => setDoomed(null)}
      >
        <p>Their records, corrections and stored images are removed.</p>
        <${Labelled} label="To confirm, type ${collection}"><input name="name" required autocomplete="off" /><//>
      <//>`
    }
  <//>`;
}
