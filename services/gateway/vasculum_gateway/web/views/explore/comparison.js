// Two sheets side by side, each with its own zoom.
import { get, specimenPath } from "../../lib/api.js";
import { gatheringOf, joined, placeOf } from "../../lib/format.js";
import { refine, sheetLink } from "../../lib/router.js";
import { html, useKeys, useLoad } from "../../lib/ui.js";
import { IconButton } from "../../parts/icon.js";
import { Loaded, Name } from "../../parts/states.js";
import { Viewer } from "../../parts/viewer.js";

export function Comparison({ subject, title, record, hits, query }) {
  const sheet = { collection: query.in, id: query.with };
  const other = useLoad((signal) => get(specimenPath(sheet), {}, signal), [query.in, query.with]);
  const at = hits.findIndex((hit) => hit.collection === sheet.collection && hit.id === sheet.id);
  const move = (step) => void (hits[at + step] && refine({ with: hits[at + step].id, in: hits[at + step].collection }));
  const close = () => refine({ with: "", in: "" });
  useKeys({ PageDown: () => move(1), PageUp: () => move(-1), Escape: close });
  return html`<div class="toolbar">
      <h1>Side by side</h1>
      <${IconButton} icon="previous" label="Previous hit" disabled=${at < 1} onClick=${() => move(-1)} />
      <${IconButton} icon="next" label="Next hit" disabled=${!hits[at + 1]} onClick=${() => move(1)} />
      <span class="grow" role="status"
        >${hits[at] && `${at + 1} of ${hits.length} · similarity ${hits[at].score.toFixed(2)}`}</span
      >
      <button type="button" onClick=${close}>Back to the results <kbd>Esc</kbd></button>
    </div>
    <div class="split even">
      <section class="subject" aria-label=${title}>${subject}<${Caption} title=${title} record=${record} /></section>
      <section class="subject" aria-label=${sheet.id}>
        <${Loaded} from=${other}
          >${(specimen) => html`<${Viewer} key=${specimenPath(specimen)} specimen=${specimen} />`}<//
        >
        <${Caption} title=${html`<a href=${sheetLink(sheet)}>${sheet.id}</a>`} record=${other.data?.record} />
      </section>
    </div>`;
}

const Caption = ({ title, record }) =>
  html`<footer class="caption">
    <p class="row">
      <strong class="grow">${record && html`<${Name} name=${record.scientificName} />`}</strong>${title}
    </p>
    <p class="clipped">${record && joined(record.family, record.typeStatus, gatheringOf(record), record.eventDate)}</p>
    <p class="clipped faint">${record && joined(placeOf(record), record.locality)}</p>
  </footer>`;
