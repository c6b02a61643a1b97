// A batch's random sample, the error rates measured on it, and accepting the rest unseen.
import { collectionPath, finished, get, send } from "../../lib/api.js";
import { number, percent, plural } from "../../lib/format.js";
import { link } from "../../lib/router.js";
import { labelOf } from "../../lib/terms.js";
import { html, submitting, useAction, useLoad, useState, useWorkspace } from "../../lib/ui.js";
import { Failure, Labelled, Loaded, Panel, Table } from "../../parts/states.js";
import { toast } from "../../parts/toast.js";

const USUAL_SIZE = 50;
/** Terms start ticked only where the sample bounds their error rate below this. */
const TOLERATED = 0.1;

export function Sample({ batch, onChange }) {
  const { collection, isAdmin } = useWorkspace();
  const path = `${collectionPath(collection)}/batches/${batch.id}`;
  const loaded = useLoad((signal) => get(`${path}/sample`, {}, signal), [batch]);
  const action = useAction();
  const [ticks, setTicks] = useState({});
  const ticked = (rate) => ticks[rate.term] ?? rate.upper_bound <= TOLERATED;
  const rest = batch.waiting - batch.sample_waiting;

  const draw = ({ size }) => action.run(() => send("PUT", `${path}/sample`, { size }).then(onChange));
  const accept = (terms) =>
    action.run(async () => {
      const { changed = 0, kept = 0 } = (await finished(await send("POST", `${path}/accept`, { terms }))).result ?? {};
      toast(`${plural(changed, "sheet")} left the queue; ${number(kept)} stayed, with other fields to check.`);
      onChange();
    });

  const row = (rate) =>
    html`<tr key=${rate.term}>
      <th scope="row">
        <label class="tick">
          <input
            type="checkbox"
            disabled=${!isAdmin}
            checked=${ticked(rate)}
            onChange=${() => setTicks({ ...ticks, [rate.term]: !ticked(rate) })}
          />
          ${labelOf(rate.term)}
        </label>
      </th>
      <td>${rate.checked}</td>
      <td>${rate.wrong}</td>
      <td><span class="chip ${rate.wrong ? "doubt" : "good"}">${percent(rate.rate, 1)}</span></td>
      <td>${percent(rate.upper_bound, 1)}</td>
    </tr>`;

  function body({ size, waiting, terms }) {
    const wanted = terms.filter(ticked).map((rate) => rate.term);
    return html`<p>
        ${
          size
            ? `${number(size - waiting)} of ${plural(size, "sheet")} drawn at random are reviewed. A sure value counts as wrong if the review changed it.`
            : "Review some sheets drawn at random to learn how often the reader's sure values are wrong. Then decide which fields to accept unseen."
        }
      </p>
      ${terms.length > 0 && html`<${Table} columns=${["Field", "Sure values checked", "Wrong", "Error rate", "At worst (95% interval)"]}>${terms.map(row)}<//>`}
      <div class="row options">
        ${
          isAdmin &&
          rest > 0 &&
          html`<form class="row options" onSubmit=${submitting(draw)}>
            <${Labelled} label="Sample size">
              <input
                name="size"
                type="number"
                required
                min=${size + 1}
                max=${size + rest}
                defaultValue=${Math.min(size + rest, size + USUAL_SIZE)}
              />
            <//>
            <button class=${size ? "" : "primary"}>${size ? "Enlarge the sample" : "Draw the sample"}</button>
          </form>`
        }
        <span class="grow"></span>
        ${isAdmin && wanted.length < terms.length && html`<button type="button" onClick=${() => setTicks(Object.fromEntries(terms.map(({ term }) => [term, true])))}>Tick all</button>`}
        ${waiting > 0 && html`<a class="button primary" href=${link(collection, "review", { batch: batch.id, sample: true })}>Review the sample</a>`}
        ${
          isAdmin &&
          size > 0 &&
          rest > 0 &&
          html`<button
            type="button"
            class=${waiting ? "" : "primary"}
            aria-busy=${action.busy}
            disabled=${waiting > 0 || !wanted.length}
            onClick=${() => accept(wanted)}
          >
            Accept ${plural(wanted.length, "field")} unseen on ${plural(rest, "sheet")}
          </button>`
        }
      </div>`;
  }
  return html`<${Panel} title="Random sample of ${batch.name}"
    ><${Loaded} from=${loaded}>${body}<//><${Failure} error=${action.error}
  /><//>`;
}
