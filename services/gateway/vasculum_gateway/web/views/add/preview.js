// A table's dry run: how its columns will be understood, before anything is stored.
import { call, collectionPath, finished } from "../../lib/api.js";
import { joined, plural } from "../../lib/format.js";
import { go, link } from "../../lib/router.js";
import { html, useAction, useLoad, useRef, useState, useWorkspace } from "../../lib/ui.js";
import { Choice, Failure, Labelled, Loading, Panel, Table } from "../../parts/states.js";
import { Items } from "./import-job.js";

const DATE_ORDERS = [
  ["", "As the table shows"],
  ["day-first", "3 April"],
  ["month-first", "4 March"],
];

export function Preview({ table, images, onImages, onClose }) {
  const { collection } = useWorkspace();
  const action = useAction();
  const [mapping, setMapping] = useState({});
  const [dateOrder, setDateOrder] = useState("");
  const post = (more, signal) =>
    call("POST", `${collectionPath(collection)}/imports`, {
      form: { file: table, mapping: JSON.stringify(mapping), date_order: dateOrder || null, ...more },
      signal,
    });
  const loaded = useLoad((signal) => post({ dry_run: true }, signal), [mapping, dateOrder]);
  const last = useRef();
  const preview = (last.current = loaded.data ?? last.current);

  const start = () =>
    action.run(async () => {
      const job = await post();
      if (images.length) await finished(job).then(() => onImages(images));
      else go(link(collection, "add", { job: job.id }));
      onClose();
    });
  const actions = html`<button type="button" onClick=${onClose}>Cancel</button>
    <button
      type="button"
      class="primary"
      aria-busy=${action.busy}
      disabled=${!loaded.data || preview.blockers.length > 0}
      onClick=${start}
    >
      Import
    </button>`;

  const column = ({ header, target, example }) =>
    html`<tr key=${header}>
      <th scope="row">${header}</th>
      <td class="clipped">${example}</td>
      <td>
        <${Choice}
          aria-label="Term for ${header}"
          value=${Object.hasOwn(mapping, header) ? (mapping[header] ?? "") : (target ?? "")}
          options=${[["", "(kept aside)"], ...preview.targets.map((each) => [each, each])]}
          onChoose=${(term) => setMapping({ ...mapping, [header]: term || null })}
        />
      </td>
    </tr>`;
  return html`<${Panel} title=${table.name} actions=${actions}>
    <${Failure} error=${loaded.error ?? action.error} />
    ${!preview && !loaded.error && html`<${Loading} text="Looking through the file…" />`}
    ${
      preview &&
      html`<p>
          ${joined(plural(preview.records, "record"), plural(Math.max(preview.images, images.length), "image"), "nothing is stored until you import")}
        </p>
        ${preview.blockers.map((text) => html`<p class="notice failure" role="alert">${text}</p>`)}
        ${preview.notes.map((text) => html`<p class="notice">${text}</p>`)}
        ${
          preview.columns.length > 0 &&
          html`<div class="row">
              <${Labelled} label="03/04/1950 means"
                ><${Choice} value=${dateOrder} options=${DATE_ORDERS} onChoose=${setDateOrder}
              /><//>
            </div>
            <${Table} columns=${["Column", "Example", "Becomes"]}>${preview.columns.map(column)}<//>`
        }
        ${
          preview.flagged_total > 0 &&
          html`<h3>${plural(preview.flagged_total, "row")} to look at</h3>
            <${Items} items=${preview.flagged} />`
        }`
    }
  <//>`;
}
