import { capitalised, percent } from "../../lib/format.js";
import { sheetLink } from "../../lib/router.js";
import { html } from "../../lib/ui.js";
import { Thumbnail } from "../../parts/card.js";
import { Loaded, Panel } from "../../parts/states.js";

const RANKS = ["species", "genus", "family"];
const SHOWN = 3;

export const Identification = ({ loaded }) =>
  html`<${Panel} title="Suggested identification"><${Loaded} from=${loaded} text="Identifying…">${answer}<//><//>`;

function answer(found) {
  if (found.unknown) return html`<p><strong>Unknown.</strong> ${found.reason}</p>`;
  const { disagreement } = found;
  const ranks = RANKS.filter((rank) => found[rank].length);
  return html`${
      disagreement &&
      html`<p class="notice doubt">
        <span>The record says <i>${disagreement.label}</i>, but the image suggests <i>${disagreement.image}</i>.</span>
      </p>`
    }
    <ol class="candidates">
      ${ranks.slice(0, 1).flatMap((rank) => found[rank].slice(0, SHOWN).map(candidate))}
    </ol>
    <p class="row faint">
      ${ranks.slice(1).map((rank) => html`<span>${capitalised(rank)}: ${found[rank][0].name} ${percent(found[rank][0].probability)}</span>`)}
    </p>`;
}

const candidate = ({ name, probability, support }) =>
  html`<li>
    <i>${name}</i>
    <progress aria-hidden="true" value=${probability}></progress>
    <span>${percent(probability)}</span>
    <span class="support">
      ${support.slice(0, 3).map((sheet) => {
        const title = [sheet.id, sheet.record.typeStatus].filter(Boolean).join(", ");
        return html`<a href=${sheetLink(sheet)} title=${title} aria-label="Supporting sheet ${title}"
          ><${Thumbnail} sheet=${sheet}
        /></a>`;
      })}
    </span>
  </li>`;
