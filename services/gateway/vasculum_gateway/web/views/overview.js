import { collectionPath, get, isRunning } from "../lib/api.js";
import { number } from "../lib/format.js";
import { link } from "../lib/router.js";
import { html, useEffect, useLoad, usePolling, useWorkspace } from "../lib/ui.js";
import { Job } from "../parts/job.js";
import { Empty, Loaded, Panel } from "../parts/states.js";
import { Exports } from "./overview/exports.js";

const COUNTS = {
  specimens: "Specimens",
  with_image: "With an image",
  families: "Families",
  genera: "Genera",
  species: "Species",
  protected: "Protected",
};
const ANALYSES = ["mislabels", "duplicates", "map"];
const JOBS_SHOWN = 6;

export function Overview() {
  const { collection, collections, canWrite } = useWorkspace();
  const path = collectionPath(collection);
  const counts = useLoad((signal) => get(`${path}/overview`, {}, signal), []);
  const jobs = useLoad(async (signal) => (await get(`${path}/jobs`, {}, signal)).jobs, []);
  const running = jobs.data?.some(isRunning);
  usePolling(jobs, running);
  useEffect(() => (running ? counts.reload : undefined), [running]);

  const page = (data) =>
    data.specimens || running
      ? html`<dl class="counts">
            ${Object.entries(COUNTS).map(
              ([name, label]) =>
                html`<div>
                  <dt>${label}</dt>
                  <dd>${number(data[name])}</dd>
                </div>`,
            )}
          </dl>
          <div class="columns"><${Progress} ...${data} /><${Genera} genera=${data.largest_genera} /></div>
          <div class="columns"><${Exports} /><${Jobs} jobs=${jobs} /></div>`
      : html`<${Empty} title="This collection is empty">
          <p>Add a scan of a sheet and Vasculum reads its labels. A table of records works too.</p>
          ${canWrite && html`<a class="button primary" href=${link(collection, "add")}>Add sheets</a>`}
        <//>`;
  return html`<div class="page">
    <h1>${collections.find((each) => each.name === collection)?.settings.title ?? collection}</h1>
    <${Loaded} from=${counts}>${page}<//>
  </div>`;
}

function Progress({ reviewed, unseen, waiting, sure, doubtful }) {
  const { collection, canWrite } = useWorkspace();
  const read = reviewed + unseen + waiting;
  const done = read && Math.floor((100 * (read - waiting)) / read);
  const shares = [
    ["reviewed", "Reviewed", reviewed],
    ["unseen", "Accepted unseen", unseen],
    ["sure", "Waiting, no doubts", sure],
    ["doubtful", "Waiting, with doubts", doubtful],
  ];
  const start =
    canWrite && waiting > 0 && html`<a class="button primary" href=${link(collection, "review")}>Start reviewing</a>`;
  return html`<${Panel} title="Review" actions=${start}>
    <p><strong class="figure">${done}%</strong> of ${number(read)} done</p>
    <div class="meter" aria-hidden="true">
      ${shares.map(([state, , count]) => html`<span data-state=${state} style=${{ flexGrow: count }}></span>`)}
    </div>
    <ul class="tally">
      ${shares.map(
        ([state, label, count]) =>
          html`<li>
            <a href=${link(collection, "explore", { state })}
              ><span class="dot" data-state=${state}></span><span class="grow">${label}</span>${number(count)}</a
            >
          </li>`,
      )}
    </ul>
  <//>`;
}

function Genera({ genera }) {
  const { collection } = useWorkspace();
  return html`<${Panel} title="Largest genera">
    ${!genera.length && html`<p class="faint">No specimen has a name yet.</p>`}
    <ul class="tally">
      ${genera.map(
        ({ name, specimens }) =>
          html`<li>
            <a href=${link(collection, "explore", { genus: name })}>
              <i>${name}</i><progress aria-hidden="true" max=${genera[0].specimens} value=${specimens}></progress
              ><span>${number(specimens)}</span>
            </a>
          </li>`,
      )}
    </ul>
  <//>`;
}

function Jobs({ jobs }) {
  function list(all) {
    // Looking at the map or a check starts a job too, and those would crowd out the imports.
    const shown = all
      .filter((job) => job.status !== "succeeded" || !ANALYSES.includes(job.kind))
      .filter((job, index) => index < JOBS_SHOWN || isRunning(job));
    return shown.length
      ? shown.map((job) => html`<${Job} key=${job.id} job=${job} onChange=${jobs.reload} />`)
      : html`<p class="faint">Imports and other long work show here.</p>`;
  }
  return html`<${Panel} title="Jobs"><${Loaded} from=${jobs}>${list}<//><//>`;
}
