// One sheet opens beside its record. Many sheets, or a table, become a job to watch.
import { collectionPath, send } from "../lib/api.js";
import { go, link, sheetLink } from "../lib/router.js";
import { html, useAction, useState, useWorkspace } from "../lib/ui.js";
import { Dropzone } from "../parts/dropzone.js";
import { Failure, Loading } from "../parts/states.js";
import { toast } from "../parts/toast.js";
import { ImportJob } from "./add/import-job.js";
import { Preview } from "./add/preview.js";
import { announce, upload, uploadAll } from "./add/uploads.js";

const TABLE = /\.(csv|tsv|txt|xlsx|zip|json)$/i;

export function Add({ query }) {
  const { collection, collections, reloadCollections } = useWorkspace();
  const action = useAction();
  const [dropped, setDropped] = useState(null);

  async function addOne(image) {
    const item = await upload(await announce(collection, [image]), 1, image);
    if (item.status === "failed") throw new Error(`${image.name}: ${item.error}`);
    const notes = [
      item.status !== "created" && `${item.specimen} was in the collection already.`,
      ...item.warnings,
    ].filter(Boolean);
    if (notes.length) toast(notes.join(" "));
    go(sheetLink({ collection, id: item.specimen }));
  }
  async function addMany(images) {
    const job = await announce(collection, images);
    uploadAll(job, images);
    go(link(collection, "add", { job: job.id }));
  }
  const take = (files) =>
    action.run(async () => {
      const { tables = [], images = [] } = Object.groupBy(files, (file) =>
        TABLE.test(file.name) ? "tables" : "images",
      );
      if (tables.length > 1)
        throw new Error(
          `Add one table or archive at a time. These are ${tables.length}: ${tables[0].name}, ${tables[1].name}…`,
        );
      if (!collections.length) {
        go(link(collection, "add"));
        await send("PUT", collectionPath(collection), {});
        await reloadCollections();
      }
      if (tables.length) setDropped({ table: tables[0], images });
      else await (images.length === 1 ? addOne(images[0]) : addMany(images));
    });

  function body() {
    if (dropped) return html`<${Preview} ...${dropped} onImages=${addMany} onClose=${() => setDropped(null)} />`;
    if (query.job) return html`<${ImportJob} key=${query.job} id=${query.job} />`;
    if (action.busy) return html`<div class="dropzone"><${Loading} text="Reading the labels…" /></div>`;
    return html`<${Failure} error=${action.error} />
      <${Dropzone} title="Drop sheets here" multiple onFiles=${take}>
        <p>One sheet opens beside its record. Many sheets, a folder or a table become a job that you can watch.</p>
        <p class="faint">
          JPEG, TIFF, PNG, JPEG 2000, WebP or HEIC · CSV, XLSX, a zip of images or a Darwin Core Archive
        </p>
      <//>
      <p class="faint">For scans that lie on a server, <code>vasculum ingest</code> reads them in place.</p>`;
  }
  return html`<div class="page narrow">
    <h1>${collections.length ? "Add sheets" : "Welcome to Vasculum"}</h1>
    ${!collections.length && html`<p>There is no collection yet. Your first sheets go into a new one, named <b>${collection}</b>.</p>`}
    ${body()}
  </div>`;
}
