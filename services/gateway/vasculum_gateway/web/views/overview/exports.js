import { saveExport } from "../../lib/api.js";
import { link } from "../../lib/router.js";
import { html, useAction, useState, useWorkspace } from "../../lib/ui.js";
import { Icon } from "../../parts/icon.js";
import { Failure, Panel } from "../../parts/states.js";

const FILES = [
  ["Darwin Core table", "CSV, for a spreadsheet", { format: "csv" }],
  ["Darwin Core Archive", "For GBIF; no protected localities", { format: "dwca", public: true }],
  ["Symbiota", "Blanks to fill, and conflicts", { format: "symbiota" }],
  ["Specify", "A WorkBench table", { format: "specify" }],
  ["Archive with images", "For another Vasculum", { format: "dwca", with_images: true }],
  ["JSON Lines", "For scripts", { format: "jsonl" }],
  ["Embeddings", "Parquet", { format: "parquet" }],
];
const LIMITS = { reviewed: "Reviewed records only", sure: "Sure fields only", public: "Withhold protected localities" };
const GBIF_NEEDS = { description: "description", contact_email: "contact", licence: "licence" };

export function Exports() {
  const { collection, collections, canWrite } = useWorkspace();
  const action = useAction();
  const [limits, setLimits] = useState({});
  const publication = collections.find((each) => each.name === collection)?.settings.publication ?? {};
  const lacking = Object.keys(GBIF_NEEDS)
    .filter((name) => !publication[name])
    .map((name) => GBIF_NEEDS[name]);
  function save(file) {
    const query = { ...limits, ...file };
    return action.run(() => saveExport(collection, { ...query, with_protected: canWrite && !query.public }));
  }
  return html`<${Panel} title="Export">
    <div class="row">
      ${Object.entries(LIMITS).map(
        ([name, label]) =>
          (canWrite || name !== "public") &&
          html`<label class="tick"
            ><input
              type="checkbox"
              onChange=${(event) => setLimits({ ...limits, [name]: event.target.checked })}
            />${label}</label
          >`,
      )}
    </div>
    <div class="exports">
      ${FILES.map(
        ([name, use, file]) =>
          html`<button type="button" onClick=${() => save(file)}>
            <${Icon} name="download" /><span>${name}<small>${use}</small></span>
          </button>`,
      )}
    </div>
    ${canWrite && lacking.length > 0 && html`<p class="faint">For GBIF, the <a href=${link(collection, "settings")}>settings</a> still lack: ${lacking.join(", ")}.</p>`}
    <${Failure} error=${action.error} />
  <//>`;
}
