// The collection's embedding: sheets that look alike lie close together.
import { analysis, collectionPath } from "../lib/api.js";
import { joined, number, plural } from "../lib/format.js";
import { go, refine, sheetLink } from "../lib/router.js";
import { html, useEffect, useLayoutEffect, useLoad, useMemo, useRef, useState, useWorkspace } from "../lib/ui.js";
import { Thumbnail } from "../parts/card.js";
import { IconButton } from "../parts/icon.js";
import { Choice, Empty, Labelled, Loaded, Name } from "../parts/states.js";
import { COLOURINGS, colouring, nameAt, usefulColouring } from "./map/colouring.js";
import { Plot } from "./map/plot.js";

const LEGEND_ROWS = 60;
const HOVER_DELAY = 60;

export function CollectionMap({ query }) {
  const { collection } = useWorkspace();
  const loaded = useLoad((signal) => analysis(`${collectionPath(collection)}/map`, {}, signal), []);
  const show = (map) =>
    map.ids.length
      ? html`<${Mapped} map=${map} by=${COLOURINGS.includes(query.colour) ? query.colour : usefulColouring(map)} />`
      : html`<${Empty} title="Nothing to map yet"><p>The map shows the sheets that have an image.</p><//>`;
  return html`<h1 class="unseen">Map</h1>
    <${Loaded} from=${loaded} text="Laying out the map. A large collection takes some minutes…">${show}<//>`;
}

function Mapped({ map, by }) {
  const { collection } = useWorkspace();
  const canvas = useRef();
  const plot = useRef();
  const [hovered, setHovered] = useState(null);
  const [only, setOnly] = useState(null);
  const { codes, groups } = useMemo(() => colouring(map, by), [map, by]);
  const singled = groups.includes(only) ? only : null;

  useLayoutEffect(() => {
    plot.current = new Plot(canvas.current, map, {
      onHover: setHovered,
      onPick: (index) => go(sheetLink({ collection, id: map.ids[index] })),
    });
    return () => plot.current.stop();
  }, [map]);
  useLayoutEffect(
    () => plot.current.paint(codes, singled ? [{ ...singled, colour: singled.ownColour }] : groups),
    [groups, singled],
  );

  const entry = (group) =>
    html`<li>
      <button
        type="button"
        aria-pressed=${group === singled}
        onClick=${() => setOnly(group === singled ? null : group)}
      >
        <span class="dot" style=${{ background: group === singled ? group.ownColour : group.colour }}></span>
        <span class="grow clipped">${group.name}</span><span class="faint">${number(group.size)}</span>
      </button>
    </li>`;
  return html`<div class="sided">
    <div class="plot">
      <canvas
        ref=${canvas}
        tabindex="0"
        role="img"
        aria-label="Map of ${plural(map.ids.length, "sheet")}. Arrow keys pan, plus and minus zoom. Explore lists the same sheets."
      ></canvas>
      <div class="tools">
        <${IconButton} icon="plus" label="Zoom in" onClick=${() => plot.current.zoom(1.6)} />
        <${IconButton} icon="minus" label="Zoom out" onClick=${() => plot.current.zoom(1 / 1.6)} />
        <${IconButton} icon="whole" label="Whole map" onClick=${() => plot.current.reset()} />
      </div>
      ${hovered && html`<${Tip} key=${hovered.index} map=${map} ...${hovered} />`}
    </div>
    <aside aria-label="Legend">
      <h2>${plural(map.ids.length, "sheet")}</h2>
      <p class="faint">Sheets that look alike lie close together. ${map.job && "A newer map is being computed."}</p>
      <${Labelled} label="Colour by"
        ><${Choice} value=${by} options=${COLOURINGS.map((it) => [it, it])} onChoose=${(colour) => refine({ colour })}
      /><//>
      <ul class="legend">
        ${groups.slice(0, LEGEND_ROWS).map(entry)}
      </ul>
      ${groups.length > LEGEND_ROWS && html`<p class="faint">and ${number(groups.length - LEGEND_ROWS)} smaller ones</p>`}
    </aside>
  </div>`;
}

function Tip({ map, index, place }) {
  const { collection } = useWorkspace();
  const [resting, setResting] = useState(false); // a pointer that passes over a thousand sheets fetches none
  useEffect(() => {
    const timer = setTimeout(() => setResting(true), HOVER_DELAY);
    return () => clearTimeout(timer);
  }, []);
  const id = map.ids[index];
  const [species, genus, family, country] = ["species", "genus", "family", "country"].map((column) =>
    nameAt(map, column, index),
  );
  return html`<div class="tip" role="tooltip" style=${place}>
    ${resting ? html`<${Thumbnail} sheet=${{ collection, id }} />` : html`<span class="thumbnail"></span>`}
    <strong><${Name} name=${species ?? genus ?? family} /></strong>
    <span class="faint">${joined(id, country, map.year[index])}</span>
  </div>`;
}
