// The sheets most like a stored sheet, a box drawn on it, or an image from the user's disk.
import { call, collectionPath, get, specimenPath } from "../lib/api.js";
import { gatheringOf, joined } from "../lib/format.js";
import { go, link, refine, sheetLink } from "../lib/router.js";
import { html, useLoad, useWorkspace } from "../lib/ui.js";
import { Card } from "../parts/card.js";
import { Dropzone } from "../parts/dropzone.js";
import { chosen, Filters, RECORD_FILTERS, TYPE_FILTER } from "../parts/filters.js";
import { Photo } from "../parts/photo.js";
import { Choice, Empty, Labelled, Loaded, Name } from "../parts/states.js";
import { Viewer } from "../parts/viewer.js";
import { Comparison } from "./explore/comparison.js";
import { Identification } from "./explore/identification.js";

const FILTERS = { ...RECORD_FILTERS, date_from: "From date", date_to: "To date", ...TYPE_FILTER };
const ORDERS = ["similarity", "date", "place", "collector"].map((order) => [order, order]);
const STEP = 24;
const MOST = 1000;
const uploads = new Map();

export function searchWith(collection, file) {
  const upload = String(Date.now());
  uploads.set(upload, file);
  go(link(collection, "similar", { upload }));
}

export function Similar({ query }) {
  const { collection, collections } = useWorkspace();
  const { id, region, index, sort = "similarity", everywhere } = query;
  const file = uploads.get(query.upload);
  const count = Math.min(MOST, Number(query.count) || STEP);
  const path = id && specimenPath({ collection, id });
  const reach = useLoad(
    (signal) => reachOf(everywhere ? collections.map((each) => each.name) : [], collection, index, signal),
    [everywhere, index],
  );
  const scope = { collections: reach.data?.searched, index, region };
  const search = { ...scope, ...chosen(FILTERS, query), sort, limit: count, among: count };

  const ask = (stored, uploaded, options) => async (signal) => {
    if (!reach.data) return;
    if (id) return get(`${path}/${stored}`, options, signal);
    return file && call("POST", `v1/${uploaded}`, { query: options, form: { file }, signal });
  };
  const specimen = useLoad((signal) => id && get(path, {}, signal), [id]);
  const found = useLoad(ask("similar", "search", search), [id, file, JSON.stringify(search)]);
  const identification = useLoad(ask("identify", "identify", scope), [id, file, JSON.stringify(scope)]);

  if (!id && !file) {
    return html`<div class="page narrow">
      <h1>Search by image</h1>
      <${Dropzone} title="Drop an image here" onFiles=${([it]) => searchWith(collection, it)} />
    </div>`;
  }
  const marks = region ? [region.split(",").map(Number)] : [];
  const subject = file
    ? html`<${Photo} file=${file} />`
    : html`<${Loaded} from=${specimen}
        >${(it) => html`<${Viewer} specimen=${it} marks=${marks} onRegion=${(box) => refine({ region: String(box) }, { step: true })} />`}<//
      >`;
  if (query.with) {
    return html`<${Comparison}
      subject=${subject}
      title=${id ?? file.name}
      record=${specimen.data?.record}
      hits=${found.data?.hits ?? []}
      query=${query}
    />`;
  }

  const card = (hit) =>
    html`<${Card}
      key="${hit.collection}/${hit.id}"
      sheet=${hit}
      href=${link(collection, "similar", { ...query, with: hit.id, in: hit.collection })}
      note=${html`<span title="Similarity">${joined(hit.collection !== collection && hit.collection, hit.score.toFixed(2))}</span>`}
    />`;
  const results = ({ hits }) =>
    html`${reach.data.leftOut.length > 0 && html`<p class="notice">Left out, because they have another encoder: ${reach.data.leftOut.join(", ")}</p>`}
    ${
      hits.length
        ? html`<ul class="gallery" aria-label="Similar sheets">
            ${hits.map(card)}
          </ul>`
        : html`<${Empty} title="No other sheet matches" />`
    }
    ${hits.length === count && count < MOST && html`<p class="empty"><button type="button" onClick=${() => refine({ count: count * 2 })}>Show more</button></p>`}`;
  const { record } = specimen.data ?? {};
  return html`<div class="split">
    <section class="subject" aria-label="Sheet">
      <header class="toolbar">
        <h1>${id ? html`<a href=${sheetLink({ collection, id })}>${id}</a>` : file.name}</h1>
        ${record && html`<span class="grow clipped"><${Name} name=${record.scientificName} /> <span class="faint">${gatheringOf(record) && `· ${gatheringOf(record)}`}</span></span>`}
        ${region && html`<button type="button" onClick=${() => refine({ region: "" }, { step: true })}>Remove the box</button>`}
      </header>
      ${subject}
    </section>
    <section class="scrolling" aria-label="Results">
      <${Identification} loaded=${identification} />
      <div class="row options">
        <h2 class="grow">${region ? "Sheets like the box" : "Similar sheets"}</h2>
        <${Labelled} label="Show"
          ><input
            type="number"
            min="1"
            max=${MOST}
            value=${count}
            onChange=${(event) => refine({ count: event.target.value })}
        /><//>
        <${Labelled} label="Sort by"
          ><${Choice} value=${sort} options=${ORDERS} onChoose=${(sort) => refine({ sort })}
        /><//>
        <${Models} index=${index} />
        ${
          collections.length > 1 &&
          html`<label class="tick">
            <input
              type="checkbox"
              checked=${Boolean(everywhere)}
              onChange=${(event) => refine({ everywhere: event.target.checked || "" })}
            />All collections
          </label>`
        }
      </div>
      <details open=${Object.keys(chosen(FILTERS, query)).length > 0 || undefined}>
        <summary>Filters</summary>
        <${Filters} filters=${FILTERS} query=${query} />
      </details>
      <${Loaded} from=${reach.error ? reach : found} text="Searching…">${results}<//>
    </section>
  </div>`;
}

/** Of the named collections, those that share an encoder with `own` and can be searched with it, and the rest. */
async function reachOf(names, own, index, signal) {
  const indexesOf = async (name) =>
    (await get(`${collectionPath(name)}/indexes`, {}, signal)).indexes.filter((it) => it.ready);
  const all = new Map(await Promise.all(names.map(async (name) => [name, await indexesOf(name)])));
  const space = all.get(own)?.find((it) => (index ? it.name === index : it.default))?.space;
  const differs = (name) => space && all.get(name).length > 0 && !all.get(name).some((it) => it.space === space);
  return { searched: [own, ...names.filter((name) => name !== own && !differs(name))], leftOut: names.filter(differs) };
}

function Models({ index = "" }) {
  const { collection } = useWorkspace();
  const loaded = useLoad((signal) => get(`${collectionPath(collection)}/indexes`, {}, signal), []);
  const options = (loaded.data?.indexes ?? [])
    .filter((each) => each.ready)
    .map((each) => [each.default ? "" : each.name, `${each.name} (${each.model})`]);
  return (
    options.length > 1 &&
    html`<${Labelled} label="Encoder"
      ><${Choice} value=${index} options=${options} onChoose=${(index) => refine({ index })}
    /><//>`
  );
}
