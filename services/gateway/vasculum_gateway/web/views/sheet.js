import { get, specimenPath } from "../lib/api.js";
import { html, useLoad, useWorkspace } from "../lib/ui.js";
import { Loaded } from "../parts/states.js";
import { Editor } from "../record/editor.js";

export function Sheet({ query: { id } }) {
  const { collection } = useWorkspace();
  const loaded = useLoad((signal) => get(specimenPath({ collection, id }), {}, signal), [id]);
  return html`<h1 class="unseen">Sheet</h1>
    <${Loaded} from=${loaded}>${(specimen) => html`<${Editor} key=${id} specimen=${specimen} />`}<//>`;
}
