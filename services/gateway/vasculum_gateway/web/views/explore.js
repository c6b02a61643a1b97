// The gallery: text search, filters, and a selection to work on.
import { collectionPath, get } from "../lib/api.js";
import { number, plural } from "../lib/format.js";
import { link, sheetLink } from "../lib/router.js";
import {
  html,
  useAction,
  useEffect,
  useLayoutEffect,
  useLoad,
  useMemo,
  useRef,
  useSeen,
  useState,
  useWorkspace,
} from "../lib/ui.js";
import { Card } from "../parts/card.js";
import { FileButton } from "../parts/dropzone.js";
import { chosen, Filters, RECORD_FILTERS, TYPE_FILTER } from "../parts/filters.js";
import { Icon } from "../parts/icon.js";
import { Empty, Failure, Loaded, Loading } from "../parts/states.js";
import { BulkEdit } from "./explore/bulk-edit.js";
import { searchWith } from "./similar.js";
import { NewBatch } from "./supervise/new-batch.js";

const PAGE = 60;
const MOST_AT_ONCE = 1000;
const STATES = {
  "": "Any",
  waiting: "Waiting",
  sure: "Waiting, no doubts",
  doubtful: "Waiting, with doubts",
  reviewed: "Reviewed",
  unseen: "Accepted unseen",
};
const FILTERS = {
  q: "Words on the labels or in the record",
  ...RECORD_FILTERS,
  year_from: "From year",
  year_to: "To year",
  ...TYPE_FILTER,
  state: ["Review", Object.entries(STATES)],
};

/** How far the user had come, so that Back from a sheet returns there. */
let lastPlace = {};
const placeIn = (address) =>
  (lastPlace = lastPlace.address === address ? lastPlace : { address, shown: PAGE, scrolled: 0 });

export function Explore({ query }) {
  const filter = chosen({ ...FILTERS, batch: "" }, query);
  return html`<h1 class="unseen">Explore</h1>
    <div class="toolbar"><${Filters} filters=${FILTERS} query=${query} /></div>
    <${Gallery} key=${JSON.stringify(filter)} filter=${filter} />`;
}

function Gallery({ filter }) {
  const { collection, canWrite } = useWorkspace();
  const [ticked, setTicked] = useState(new Set());
  const [everything, setEverything] = useState(false);
  const lastTicked = useRef(0);
  const scroller = useRef();
  const place = useMemo(() => placeIn(link(collection, "explore", filter)), []);
  const page = (query, signal) => get(`${collectionPath(collection)}/specimens`, { ...filter, ...query }, signal);
  const loaded = useLoad((signal) => page({ limit: Math.min(place.shown, MOST_AT_ONCE) }, signal), []);
  useLayoutEffect(() => void scroller.current?.scrollTo(0, place.scrolled), [Boolean(loaded.data)]);
  const { specimens = [], total, next } = loaded.data ?? {};

  async function extend() {
    const more = await page({ after: next, limit: PAGE });
    place.shown += PAGE;
    loaded.set({ ...more, specimens: [...specimens, ...more.specimens] });
  }
  /** With Shift, everything since the last tick. */
  function tick({ shiftKey, target }, index) {
    const from = shiftKey ? lastTicked.current : index;
    const ids = new Set(everything ? specimens.map((each) => each.id) : ticked);
    for (const { id } of specimens.slice(Math.min(from, index), Math.max(from, index) + 1))
      ids[target.checked ? "add" : "delete"](id);
    lastTicked.current = index;
    select(false, ids);
  }
  function select(all, ids = new Set()) {
    setEverything(all);
    setTicked(ids);
  }
  const size = everything ? total : ticked.size;

  const card = (specimen, index) =>
    html`<${Card}
      key=${specimen.id}
      sheet=${specimen}
      note=${specimen.reviewed_at && html`<span title="Reviewed"><${Icon} name="check" /><span class="unseen">Reviewed</span></span>`}
    >
      ${
        canWrite &&
        html`<input
          type="checkbox"
          aria-label="Select ${specimen.id}"
          checked=${everything || ticked.has(specimen.id)}
          onClick=${(event) => tick(event, index)}
        />`
      }
      ${
        specimen.images.length > 0 &&
        html`<a class="button" href=${sheetLink(specimen, "similar")} aria-label="Similar to ${specimen.id}"
          ><${Icon} name="similar" />Similar</a
        >`
      }
    <//>`;
  const results = () =>
    total
      ? html`<div class="toolbar plain">
            <strong role="status"
              >${size ? `${number(size)} of ${number(total)} selected` : plural(total, "specimen")}</strong
            >
            ${filter.batch && html`<span class="chip">In one batch</span>`}
            ${canWrite && size < total && html`<button type="button" class="link" onClick=${() => select(true)}>Select all</button>`}
            ${
              size > 0 &&
              html`<button type="button" class="link" onClick=${() => select(false)}>Select none</button>
                <${Actions}
                  selection=${everything ? filter : { ids: [...ticked] }}
                  size=${size}
                  onChange=${loaded.reload}
                />`
            }
            <span class="grow"></span>
            <${FileButton} onFiles=${([file]) => searchWith(collection, file)}
              ><${Icon} name="upload" />Search by image<//
            >
          </div>
          <div class="scrolling" ref=${scroller} onScroll=${({ target }) => (place.scrolled = target.scrollTop)}>
            <ul class="gallery">
              ${specimens.map(card)}
            </ul>
            ${next && html`<${More} key=${next} load=${extend} />`}
          </div>`
      : html`<${Nothing} filtered=${Object.keys(filter).length > 0} />`;
  return html`<${Loaded} from=${loaded}>${results}<//>`;
}

function Actions({ selection, size, onChange }) {
  const { isAdmin } = useWorkspace();
  const [Open, setOpen] = useState(null);
  return html`<button type="button" onClick=${() => setOpen(() => BulkEdit)}>Edit a field</button>
    ${isAdmin && html`<button type="button" onClick=${() => setOpen(() => NewBatch)}>Assign as a batch</button>`}
    ${Open && html`<${Open} selection=${selection} size=${size} onChange=${onChange} onClose=${() => setOpen(null)} />`}`;
}

/** Loads the next page when it scrolls into view. */
function More({ load }) {
  const end = useRef();
  const seen = useSeen(end);
  const action = useAction();
  useEffect(() => void (seen && action.run(load)), [seen]);
  return html`<div ref=${end}>
    ${action.error ? html`<${Failure} error=${action.error} retry=${() => action.run(load)} />` : html`<${Loading} />`}
  </div>`;
}

function Nothing({ filtered }) {
  const { collection, canWrite } = useWorkspace();
  return filtered
    ? html`<${Empty} title="No specimen matches"
        ><p>Every filter has to hold. Try fewer words.</p>
        <a class="button" href=${link(collection, "explore")}>Show all</a><//
      >`
    : html`<${Empty} title="This collection is empty"
        >${canWrite && html`<a class="button primary" href=${link(collection, "add")}>Add sheets</a>`}<//
      >`;
}
