// The collection's indexes, one for each encoder, and changing to another while the present one serves.
import { collectionPath, get, send } from "../../lib/api.js";
import { html, submitting, useAction, useLoad, usePolling, useState, useWorkspace } from "../../lib/ui.js";
import { Dialog } from "../../parts/dialog.js";
import { Job } from "../../parts/job.js";
import { Choice, Failure, Labelled, Loaded, Panel, Table } from "../../parts/states.js";

const NOTES = { plant: "the most accurate", "plant-fast": "quicker, less accurate" };

export function Encoders() {
  const { collection, isAdmin } = useWorkspace();
  const path = `${collectionPath(collection)}/indexes`;
  const action = useAction();
  const [removing, setRemoving] = useState(null);
  const offered = useLoad((signal) => get("v1/encoders", {}, signal), []);
  const loaded = useLoad(async (signal) => {
    const { indexes } = await get(path, {}, signal);
    const withJob = async (index) => ({ ...index, job: index.job && (await get(`v1/jobs/${index.job}`, {}, signal)) });
    return Promise.all(indexes.map(withJob));
  }, []);
  const isFilling = ({ job }) => Boolean(job) && !["failed", "cancelled"].includes(job.status);
  usePolling(loaded, loaded.data?.some(isFilling));

  const use = ({
    model,
    name = model
      .replaceAll(/[^\w.-]+/g, "-")
      .slice(-64)
      .replace(/^\W+/, ""),
  }) =>
    action.run(() =>
      send("PUT", `${path}/${name.replace(/~next$/, "")}`, { model, default: true }).then(loaded.reload),
    );
  const row = (index) =>
    html`<tr key=${index.name}>
      <th scope="row">${index.model}</th>
      <td>
        ${index.job ? html`<${Job} job=${index.job} onChange=${loaded.reload} />` : html`<span class="chip ${index.default ? "good" : ""}">${index.default ? "In use" : "Kept up to date"}</span>`}
      </td>
      <td class="actions">
        ${
          !index.default &&
          !isFilling(index) &&
          html`<button type="button" class="link" onClick=${() => use(index)}>${index.ready ? "Use" : "Resume"}</button>
            ${isAdmin && html`<button type="button" class="link" onClick=${() => setRemoving(index)}>Remove</button>`}`
        }
      </td>
    </tr>`;

  function body(indexes) {
    const options = (offered.data?.models ?? [])
      .filter((model) => !indexes.some((index) => index.model === model))
      .map((model) => [model, NOTES[model] ? `${model} (${NOTES[model]})` : model]);
    return html`${indexes.length > 0 && html`<${Table} columns=${["Encoder", "State", ""]}>${indexes.map(row)}<//>`}
      <form class="row options" onSubmit=${submitting(use)}>
        <${Labelled} label="Another encoder"
          ><${Choice} key=${indexes.length} name="model" required options=${[["", "Choose…"], ...options]}
        /><//>
        <button aria-busy=${action.busy}>Change to it</button>
      </form>`;
  }
  return html`<${Panel} title="Encoder">
    <p class="faint">
      The model that compares images, for similar sheets, identification, mislabels and the map. A new one first goes
      through every image, while the present one serves. Each that you keep makes adding sheets slower.
    </p>
    <${Loaded} from=${loaded}>${body}<//>
    <${Failure} error=${action.error ?? offered.error} />
    ${
      removing &&
      html`<${Dialog}
        title="Remove ${removing.model}"
        confirm="Remove"
        onSubmit=${() => send("DELETE", `${path}/${removing.name}`).then(loaded.reload)}
        onClose=${() => setRemoving(null)}
      >
        <p>Records and images stay. Collections can be searched together only with an encoder that they share.</p>
      <//>`
    }
  <//>`;
}
