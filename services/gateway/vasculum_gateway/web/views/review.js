// The queue: one sheet after another, the most doubtful first.
import { collectionPath, get, send, specimenPath } from "../lib/api.js";
import { number, plural } from "../lib/format.js";
import { link, refine } from "../lib/router.js";
import { html, useAction, useEffect, useKeys, useLoad, useState, useWorkspace } from "../lib/ui.js";
import { IconButton } from "../parts/icon.js";
import { Choice, Empty, Failure, Loaded, Loading } from "../parts/states.js";
import { prepareTiles } from "../parts/viewer.js";
import { keepDraft } from "../record/draft.js";
import { Editor } from "../record/editor.js";

const KEYS = { Enter: "next doubt, then accept", Tab: "next field", Esc: "restore, or whole sheet", PgDn: "skip" };

export const Review = ({ query: { batch = "", sample = "" } }) =>
  html`<${Queue} key="${batch},${sample}" batch=${batch} sample=${sample} />`;

function Queue({ batch, sample }) {
  const { collection } = useWorkspace();
  const path = collectionPath(collection);
  const action = useAction();
  const [done, setDone] = useState([]);
  const queue = useLoad(
    async (signal) => ({ at: 0, ...(await get(`${path}/queue`, { batch, sample, limit: 1000 }, signal)) }),
    [],
  );
  const { ids = [], at = 0, total = 0, sampled } = queue.data ?? {};
  const current = useLoad((signal) => ids[at] && get(specimenPath({ collection, id: ids[at] }), {}, signal), [ids[at]]);

  const move = (step) => void (ids.length && queue.set({ ...queue.data, at: (at + step + ids.length) % ids.length }));
  function leave() {
    const rest = ids.toSpliced(at, 1);
    queue.set({ sampled, ids: rest, total: total - 1, at: at % rest.length || 0 });
    if (!rest.length) queue.reload();
  }
  function accepted(saved, edits) {
    setDone([...done, { saved, edits }]);
    leave();
  }
  /** Returns to the last sheet as it was just before it was accepted, edits and all. */
  const undo = () =>
    done.length > 0 &&
    action.run(async () => {
      const { saved, edits } = done.at(-1);
      setDone(done.slice(0, -1));
      keepDraft(await send("POST", `${specimenPath(saved)}/undo`, { revision: saved.revision }), edits);
      queue.set({ sampled, ids: ids.toSpliced(at, 0, saved.id), total: total + 1, at });
    });

  const gone = current.data?.reviewed_at || current.error?.status === 404; // somebody else got there first
  useEffect(() => void (gone && leave()), [gone, ids[at]]);
  useEffect(() => {
    if (current.data && ids[at + 1]) prepareTiles({ collection, id: ids[at + 1] }).catch(() => {});
  }, [current.data]);
  useKeys({ PageDown: () => move(1), PageUp: () => move(-1), ...(!ids.length && { "Ctrl+z": undo }) });

  function body() {
    if (!ids.length)
      return total ? html`<${Loading} />` : html`<${Finished} sample=${sample} batch=${batch} done=${done.length} />`;
    if (gone) return html`<${Loading} />`;
    return html`<${Loaded} from=${current}>
      ${(specimen) => html`<${Editor} key=${specimen.id} specimen=${specimen} sampled=${sampled.includes(specimen.id)} onAccepted=${accepted} onUndo=${undo} />`}
    <//>`;
  }
  return html`<div class="toolbar">
      <h1>Review</h1>
      <${QueueChoice} batch=${batch} sample=${sample} />
      <${IconButton} icon="previous" label="Previous sheet" disabled=${ids.length < 2} onClick=${() => move(-1)} />
      <${IconButton} icon="next" label="Skip this sheet" disabled=${ids.length < 2} onClick=${() => move(1)} />
      <span role="status"
        >${queue.data && `${number(total)} waiting`}${done.length > 0 && `, ${number(done.length)} done`}</span
      >
      ${done.length > 0 && html`<button type="button" onClick=${undo}>Undo ${done.at(-1).saved.id} <kbd>Ctrl Z</kbd></button>`}
      <p class="keys">
        ${Object.entries(KEYS).map(([key, meaning]) => html`<span><kbd>${key}</kbd> ${meaning}</span>`)}
      </p>
    </div>
    <${Failure} error=${action.error} />
    <${Loaded} from=${queue}>${body}<//>`;
}

function QueueChoice({ batch, sample }) {
  const { collection } = useWorkspace();
  const loaded = useLoad((signal) => get(`${collectionPath(collection)}/batches`, {}, signal), []);
  const options = (loaded.data?.batches ?? []).flatMap(({ id, name, assignee, sampled }) => [
    [`${id},`, assignee ? `${name} (${assignee})` : name],
    ...(sampled ? [[`${id},true`, `${name}: the sample`]] : []),
  ]);
  function choose(value) {
    const [batch, sample] = value.split(",");
    refine({ batch, sample });
  }
  return html`<${Choice}
    aria-label="Queue"
    value="${batch},${sample}"
    options=${[[",", "Mine, then unassigned"], ...options]}
    onChoose=${choose}
  />`;
}

function Finished({ batch, sample, done }) {
  const { collection } = useWorkspace();
  return html`<${Empty} title=${sample ? "The sample is reviewed" : "Nothing waits for review here"}>
    <p>${done ? `You accepted ${plural(done, "sheet")}.` : "Sheets join the queue as soon as they have been read."}</p>
    ${
      sample
        ? html`<a class="button primary" href=${link(collection, "supervise", { batch })}>See the error rates</a>`
        : html`<a class="button" href=${link(collection, "add")}>Add sheets</a>`
    }
  <//>`;
}
