// A plot photo, with each species marked on the tiles where it was seen.
import { call, pause } from "../../lib/api.js";
import { percent, plural } from "../../lib/format.js";
import { PALETTE } from "../../lib/palette.js";
import { html, useLoad, useState, useWorkspace } from "../../lib/ui.js";
import { Dropzone, FileButton } from "../../parts/dropzone.js";
import { Photo } from "../../parts/photo.js";
import { Choice, Empty, Labelled, Loaded } from "../../parts/states.js";

export function Quadrat() {
  const { collection, collections } = useWorkspace();
  const [file, setFile] = useState(null);
  const [reference, setReference] = useState(collection);
  const [only, setOnly] = useState(null);
  const survey = useLoad(
    async (signal) => {
      setOnly(null);
      while (file) {
        const found = await call("POST", "v1/quadrats", { query: { collection: reference }, form: { file }, signal });
        if (found.tiles) return found;
        await pause(1000); // the classifier is still being fitted
      }
    },
    [file, reference],
  );
  const choose = ([first]) => setFile(first);
  const options = html`<div class="row options">
    <${Labelled} label="Reference photos"
      ><${Choice} value=${reference} options=${collections.map(({ name }) => [name, name])} onChoose=${setReference}
    /><//>
  </div>`;
  if (!file) {
    return html`<div class="page narrow">
      ${options}
      <${Dropzone} title="Drop a photo of a plot here" onFiles=${choose}>
        <p>
          It is cut into tiles, and each is compared with the named photos of the reference collection. The photo is not
          stored.
        </p>
      <//>
    </div>`;
  }

  const species = (survey.data?.species ?? []).map((each, index) => ({
    ...each,
    number: index + 1,
    colour: PALETTE[index % PALETTE.length],
  }));
  const marks = species.flatMap(({ name, tiles, number, colour }) =>
    only
      ? (name === only ? tiles : []).map((tile) => ({ box: tile.box, colour, text: percent(tile.probability) }))
      : tiles.slice(0, 1).map((tile) => ({ box: tile.box, colour, text: `${number} ${name}` })),
  );
  const entry = ({ name, score, tiles, number, colour }) =>
    html`<li>
      <button type="button" aria-pressed=${name === only} onClick=${() => setOnly(name === only ? null : name)}>
        <span class="dot" style=${{ background: colour }}></span>
        <span class="grow">${number} <i>${name}</i></span>
        <span class="faint">${plural(tiles.length, "tile")}</span>${percent(score)}
      </button>
    </li>`;
  const list = () =>
    species.length
      ? html`<ol class="legend">
            ${species.map(entry)}
          </ol>
          <p class="faint">Each species is marked on its surest tile. Choose one to see all its tiles.</p>`
      : html`<${Empty} title="No species was recognised" />`;
  return html`<div class="sided">
    <${Photo} file=${file} marks=${marks} />
    <aside aria-label="Species">
      <div class="row">
        <h2 class="grow clipped">${file.name}</h2>
        <${FileButton} onFiles=${choose}>Another photo<//>
      </div>
      ${options}
      <${Loaded} from=${survey} text="Looking at each tile…">${list}<//>
    </aside>
  </div>`;
}
