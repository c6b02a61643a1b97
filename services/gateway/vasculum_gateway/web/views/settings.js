// What the collection says about itself, how its labels are read, and which localities it protects.
import { collectionPath, get, send } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { html, submitting, useAction, useLoad, useWorkspace } from "../lib/ui.js";
import { Choice, Failure, Labelled, Loaded, Panel } from "../parts/states.js";
import { toast } from "../parts/toast.js";
import { Encoders } from "./settings/encoders.js";
import { Removal } from "./settings/removal.js";

const LICENCES = [
  ["", "Not chosen"],
  ["CC0-1.0", "CC0: no conditions"],
  ["CC-BY-4.0", "CC BY: with credit"],
  ["CC-BY-NC-4.0", "CC BY-NC: with credit, not for profit"],
];
const DATE_ORDERS = [
  ["", "Either: leave it to the reviewer"],
  ["day-first", "3 April"],
  ["month-first", "4 March"],
];

export function Settings() {
  const { collection, isAdmin } = useWorkspace();
  const loaded = useLoad((signal) => get(collectionPath(collection), {}, signal), []);
  return html`<div class="page narrow settings">
    <h1>Settings</h1>
    <${Loaded} from=${loaded}>
      ${({ settings }) => html`<${About} ...${settings} /><${Protection} ...${settings} /><${Reading} ...${settings} />`}
    <//>
    <${Encoders} />
    ${isAdmin && html`<${Removal} />`}
  </div>`;
}

/** A form that saves what `toSettings` makes of its filled fields. `report` words the outcome. */
function Section({ title, toSettings, report = () => "Saved.", children }) {
  const { collection, reloadCollections } = useWorkspace();
  const action = useAction();
  const save = (values) =>
    action.run(async () => {
      await send("PUT", collectionPath(collection), toSettings(values));
      await reloadCollections();
      toast(await report());
    });
  return html`<form onSubmit=${submitting(save)}>
    <${Panel} title=${title} actions=${html`<button aria-busy=${action.busy}>Save</button>`}>
      ${children}
      <${Failure} error=${action.error} />
    <//>
  </form>`;
}

const Input = ({ label, name, of, ...input }) =>
  html`<${Labelled} label=${label}><input name=${name} defaultValue=${of[name] ?? ""} ...${input} /><//>`;

const About = ({ title, publication }) =>
  html`<${Section}
    title="About the collection"
    toSettings=${({ title = null, ...publication }) => ({ title, publication })}
  >
    <p class="faint">This goes into a Darwin Core Archive. GBIF needs a description, a contact and a licence.</p>
    <div class="pairs">
      <${Input} label="Title" name="title" of=${{ title }} />
      <${Input} label="Publisher" name="publisher" of=${publication} />
      <${Input} label="Contact email" name="contact_email" type="email" of=${publication} />
      <${Labelled} label="Licence"><${Choice} name="licence" options=${LICENCES} initial=${publication.licence} /><//>
      <${Input} label="Institution code" name="institution_code" of=${publication} />
      <${Input} label="Collection code" name="collection_code" of=${publication} />
    </div>
    <${Labelled} label="Description">
      <textarea name="description" rows="3" defaultValue=${publication.description ?? ""} />
    <//>
  <//>`;

function Protection({ protected_taxa }) {
  const { collection } = useWorkspace();
  const toSettings = ({ taxa = "" }) => ({
    protected_taxa: taxa
      .split(/[\n;]/)
      .map((it) => it.trim())
      .filter(Boolean),
  });
  const report = async () =>
    `Saved. Protected now: ${plural((await get(`${collectionPath(collection)}/overview`)).protected, "specimen")}.`;
  return html`<${Section} title="Protected localities" toSettings=${toSettings} report=${report}>
    <p class="faint">
      Read-only keys and public exports get no image of these taxa, and no place finer than the state or province.
    </p>
    <${Labelled} label="Families, genera or species, one on each line">
      <textarea name="taxa" rows="4" spellcheck=${false} defaultValue=${protected_taxa.join("\n")} />
    <//>
  <//>`;
}

const Reading = ({ reading }) =>
  html`<${Section} title="Reading labels" toSettings=${(reading) => ({ reading })}>
    <p class="faint">What you know and a single label cannot tell. It applies to sheets that are read from now on.</p>
    <div class="pairs">
      <${Labelled} label="3/4/1950 on a label means"
        ><${Choice} name="date_order" options=${DATE_ORDERS} initial=${reading.date_order}
      /><//>
      <${Input}
        label="Catalogue numbers, as a regular expression"
        name="catalog_pattern"
        placeholder="HB\\d{6}"
        of=${reading}
      />
      <${Input}
        label="Earliest year of collection"
        name="earliest_year"
        type="number"
        min="1500"
        max="2200"
        of=${reading}
      />
      <${Input}
        label="Latest year of collection"
        name="latest_year"
        type="number"
        min="1500"
        max="2200"
        of=${reading}
      />
    </div>
  <//>`;
