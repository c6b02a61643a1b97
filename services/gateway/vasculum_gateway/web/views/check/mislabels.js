import { collectionPath, correctAsSeen, get, send, specimenPath } from "../../lib/api.js";
import { percent, plural } from "../../lib/format.js";
import { link, refine } from "../../lib/router.js";
import { html, useLoad, useRef, useSeen, useWorkspace } from "../../lib/ui.js";
import { Card } from "../../parts/card.js";
import { Choice, Empty, Labelled } from "../../parts/states.js";
import { Finding, Findings, renaming } from "./findings.js";

const TERM_AT = { species: "scientificName", genus: "genus", family: "family" };
const SHOWN = 3;
const RANKS = Object.keys(TERM_AT).map((rank) => [rank, rank]);

export function Mislabels({ query }) {
  const { rank = "species" } = query;
  const controls = html`<${Labelled} label="Rank"
    ><${Choice} value=${rank} options=${RANKS} onChoose=${(rank) => refine({ rank, offset: "" })}
  /><//>`;
  const list = ({ mislabels, judged, too_few }) =>
    html`${mislabels.map((each) => html`<${Mislabel} key=${each.id} sheet=${each} rank=${rank} />`)}
      ${!mislabels.length && html`<${Empty} title=${query.dismissed ? "Nothing has been dismissed" : judged ? "No likely mislabels" : "Too few named sheets to judge"} />`}
      <p class="faint">
        ${`Judged ${plural(judged, "sheet")}; ${plural(Object.keys(too_few).length, "taxon has", "taxa have")} too few sheets.`}
        ${" An unusual sheet of a close relative is listed too, so compare before you rename."}
      </p>`;
  return html`<${Findings} kind="mislabels" query=${query} options=${{ rank }} controls=${controls}>${list}<//>`;
}

function Mislabel({ sheet, rank }) {
  const { me, vocabulary } = useWorkspace();
  const { collection, id, label, suggested } = sheet;
  const argument = useRef();
  const seen = useSeen(argument);
  const path = specimenPath(sheet);
  const own = useLoad((signal) => seen && get(`${path}/similar`, { [rank]: label, limit: SHOWN }, signal), [seen]);
  const reading = useLoad((signal) => seen && get(path, {}, signal), [seen]).data?.reading;
  const read = reading?.record.scientificName;
  const doubt = reading?.confidence.scientificName < vocabulary.sure ? ", with doubt," : "";
  const values = { [TERM_AT[rank]]: suggested };
  const rename = async () => [await correctAsSeen(sheet, rank === "family" ? values : renaming(sheet, values, me))];

  const card = (hit) =>
    html`<${Card}
      sheet=${hit}
      href=${link(collection, "similar", { id, with: hit.id, in: hit.collection })}
      note=${hit.score.toFixed(2)}
    />`;
  const nearest = (name, hits = []) =>
    html`<div>
      <h3>The nearest of <i>${name}</i></h3>
      <ul class="gallery">
        ${hits.slice(0, SHOWN).map(card)}
      </ul>
    </div>`;
  return html`<${Finding}
    id=${id}
    label=${id}
    title=${html`Filed as <i>${label}</i>, looks like <i>${suggested}</i> <span class="chip doubt">${percent(sheet.probability)} against ${percent(sheet.label_probability, 1)}</span>`}
    choices=${[["Rename", rename]]}
    dismissed=${sheet.dismissed}
    dismiss=${(dismissed) => send("PUT", `${collectionPath(collection)}/mislabels/dismissed`, { id, label, dismissed })}
  >
    ${read && html`<p>Its label was read${doubt} as <q>${read}</q>.</p>`}
    <div class="argument" ref=${argument}>
      <div>
        <h3>This sheet</h3>
        <ul class="gallery">
          <${Card} sheet=${sheet} />
        </ul>
      </div>
      ${nearest(suggested, sheet.evidence)}${nearest(label, own.data?.hits)}
    </div>
  <//>`;
}
