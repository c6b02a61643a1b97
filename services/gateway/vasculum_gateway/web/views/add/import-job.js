import { download, get, isRunning, send } from "../../lib/api.js";
import { go, link, sheetLink } from "../../lib/router.js";
import { html, useAction, useLoad, usePolling, useWorkspace } from "../../lib/ui.js";
import { Job } from "../../parts/job.js";
import { Failure, Loaded, Panel, Table } from "../../parts/states.js";
import { sending } from "./uploads.js";

export function ImportJob({ id }) {
  const { collection } = useWorkspace();
  const path = `v1/jobs/${encodeURIComponent(id)}`;
  const action = useAction();
  const loaded = useLoad(async (signal) => {
    const fed = sending.get(id);
    const job = await get(path, {}, signal);
    const [flagged, waiting] = await Promise.all(
      [
        { flagged: true, limit: 100 },
        { status: "waiting", limit: 1 },
      ].map((query) => get(`${path}/items`, query, signal)),
    );
    return { job, fed, flagged: flagged.items, stalled: isRunning(job) && !fed && waiting.items.length > 0 };
  }, []);
  usePolling(loaded, loaded.data && isRunning(loaded.data.job));
  const retry = () =>
    action.run(() => send("POST", `${path}/retry`).then((job) => go(link(collection, "add", { job: job.id }))));
  const saveReport = () => action.run(() => download(`${path}/report`, "import-report.csv"));

  return html`<${Loaded} from=${loaded}>
    ${({ job, fed, flagged, stalled }) =>
      html`<${Panel}
        title="Progress"
        actions=${html`<button type="button" onClick=${saveReport}>Download the report</button>`}
      >
        <${Job} job=${job} onChange=${loaded.reload} />
        ${fed && isRunning(job) && html`<p class="faint">You can go on working, but keep this tab open until the images are sent.</p>`}
        ${stalled && html`<p class="notice doubt">This job waits for images that this tab is not sending. Cancel it and drop them again: nothing is added twice.</p>`}
        ${flagged.length > 0 && html`<${Items} items=${flagged} collection=${collection} />`}
        <${Failure} error=${action.error} />
        <div class="row">
          <a class="button primary" href=${link(collection, "review")}>Review</a>
          <a class="button" href=${link(collection, "explore")}>Explore</a>
          <a class="button" href=${link(collection, "add")}>Add more</a>
          ${!isRunning(job) && job.result?.failed > 0 && !sending.has(id) && html`<button type="button" onClick=${retry}>Try the failures again</button>`}
        </div>
      <//>`}
  <//>`;
}

/** With a `collection`, stored items link to their sheets. */
export const Items = ({ items, collection }) =>
  html`<${Table} columns=${["Item", "Specimen", "Problem"]}>
    ${items.map(
      ({ source, specimen, error, warnings }) =>
        html`<tr>
          <td>${source}</td>
          <td>
            ${collection && specimen && !error ? html`<a href=${sheetLink({ collection, id: specimen })}>${specimen}</a>` : specimen}
          </td>
          <td>
            ${error && html`<span class="chip bad">Failed</span> `}${[error, ...warnings].filter(Boolean).join(" ")}
          </td>
        </tr>`,
    )}
  <//>`;
