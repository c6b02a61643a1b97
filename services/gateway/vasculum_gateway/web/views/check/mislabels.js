import { collectionPath, correctAsSeen, send } from "../../lib/api.js";
import { percent, plural } from "../../lib/format.js";
import { link, refine } from "../../lib/router.js";
import { html } from "../../lib/ui.js";
import { Card } from "../../parts/card.js";
import { Choice, Empty, Labelled } from "../../parts/states.js";
import { Finding, Findings } from "./findings.js";

const TERM_AT = { species: "scientificName", genus: "genus", family: "family" };
const RANKS = Object.keys(TERM_AT).map((rank) => [rank, rank]);

export function Mislabels({ query }) {
  const { rank = "species" } = query;
  const controls = html`<${Labelled} label="Rank"
    ><${Choice} value=${rank} options=${RANKS} onChoose=${(rank) => refine({ rank, offset: "" })}
  /><//>`;
  const list = ({ mislabels, judged, too_few }) =>
    html`${mislabels.map((each) => html`<${Mislabel} key=${each.id} sheet=${each} rank=${rank} />`)}
      ${!mislabels.length && html`<${Empty} title=${query.dismissed ? "Nothing has been dismissed" : judged ? "No likely mislabels" : "Too few named sheets to judge"} />`}
      <p class="faint">Judged ${plural(judged, "sheet")}.</p>
      <p class="faint">Too few sheets to judge: ${plural(Object.keys(too_few).length, "taxon", "taxa")}.</p>`;
  return html`<${Findings} kind="mislabels" query=${query} options=${{ rank }} controls=${controls}>${list}<//>`;
}

function Mislabel({ sheet, rank }) {
  const { collection, id, label, suggested } = sheet;
  const rename = async () => [await correctAsSeen(sheet, { [TERM_AT[rank]]: suggested })];
  return html`<${Finding}
    label=${id}
    title=${html`Filed as <i>${label}</i>, looks like <i>${suggested}</i> <span class="chip doubt">${percent(sheet.probability)}</span>`}
    choices=${[["Rename", rename]]}
    dismissed=${sheet.dismissed}
    dismiss=${(dismissed) => send("PUT", `${collectionPath(collection)}/mislabels/dismissed`, { id, label, dismissed })}
  >
    <div class="argument">
      <div>
        <h3>This sheet</h3>
        <ul class="gallery">
          <${Card} sheet=${sheet} />
        </ul>
      </div>
      <div>
        <h3>The most similar sheets of <i>${suggested}</i></h3>
        <ul class="gallery">
          ${sheet.evidence.map(
            (hit) =>
              html`<${Card}
                sheet=${hit}
                href=${link(collection, "similar", { id, with: hit.id, in: hit.collection })}
                note=${hit.score.toFixed(2)}
              />`,
          )}
        </ul>
      </div>
    </div>
  <//>`;
}
