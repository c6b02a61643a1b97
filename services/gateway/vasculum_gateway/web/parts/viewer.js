// A sheet at full resolution. Boxes are [left, top, right, bottom] as shares of the image.
import { getBlob, specimenPath } from "../lib/api.js";
import { html, useEffect, useLayoutEffect, useLoad, useRef, useState } from "../lib/ui.js";
import { useObjectUrl } from "./card.js";
import { Icon, IconButton } from "./icon.js";
import { Lasso } from "./lasso.js";
import { Choice, Empty, Failure } from "./states.js";

const { OpenSeadragon } = window;
const OPTIONS = {
  drawer: "canvas",
  showNavigationControl: false,
  animationTime: matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 0.45,
  visibilityRatio: 1,
  maxZoomPixelRatio: 3,
  zoomPerScroll: 1.35,
  immediateRender: true,
  imageLoaderLimit: 4, // leaves the browser connections for saving a record
  timeout: 120_000,
  gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
};

/** Has the server cut a sheet's tiles before they are needed. */
export const prepareTiles = (sheet, query, signal) =>
  getBlob(`${specimenPath(sheet)}/tiles`, { level: 0, ...query }, signal);

/** Shows `marks`, moves to `target` ({box, rotation}; without a box, the whole sheet), and reports drawn boxes. */
export function Viewer({ specimen, ...props }) {
  const [position, setPosition] = useState(0);
  const { images } = specimen;
  if (!images.length) {
    const why = specimen.protected && specimen.record.informationWithheld ? "Image withheld" : "No image";
    return html`<div class="viewer"><${Empty} title=${why} /></div>`;
  }
  const options = images.map((image, index) => [index, image.filename ?? `Image ${index + 1}`]);
  return html`<${Zoomable}
    key=${images[position].sha256}
    specimen=${specimen}
    position=${position}
    ...${position ? {} : props}
  >
    ${images.length > 1 && html`<${Choice} aria-label="Image" options=${options} value=${position} onChoose=${(it) => setPosition(+it)} />`}
  <//>`;
}

function Zoomable({ specimen, position, marks = [], target, onRegion, onNextLabel, children }) {
  const { width, height } = specimen.images[position];
  const element = useRef();
  const [viewer, setViewer] = useState(null);
  const [drawn, setDrawn] = useState(false);
  const [drawing, setDrawing] = useState(false);
  const path = specimenPath(specimen);
  const preview = useObjectUrl(useLoad((signal) => getBlob(`${path}/thumbnail`, { position }, signal), []).data);
  const tiles = useLoad((signal) => prepareTiles(specimen, { position }, signal), []);
  const rectangle = ([left, top, right, bottom]) =>
    new OpenSeadragon.Rect(left, (top * height) / width, right - left, ((bottom - top) * height) / width);

  useLayoutEffect(() => {
    if (!tiles.data) return;
    const opened = OpenSeadragon({
      ...OPTIONS,
      element: element.current,
      tileSources: tileSource(path, position, width, height),
    });
    opened.canvas.setAttribute("role", "img");
    opened.canvas.setAttribute("aria-label", `Sheet ${specimen.id}. Arrow keys pan, plus and minus zoom.`);
    opened.addOnceHandler("open", () => setViewer(opened));
    opened.addOnceHandler("tile-drawn", () => setDrawn(true));
    return () => opened.destroy();
  }, [tiles.data]);

  function show({ box, rotation = 0 } = {}) {
    viewer.viewport.setRotation(-rotation, true);
    if (box) viewer.viewport.fitBoundsWithConstraints(rectangle(box), !drawn);
    else viewer.viewport.goHome(!drawn);
  }
  useEffect(() => void (viewer && target && show(target)), [viewer, target]);

  useEffect(() => {
    viewer?.clearOverlays();
    for (const box of marks) {
      viewer?.addOverlay(Object.assign(document.createElement("div"), { className: "mark" }), rectangle(box));
    }
  }, [viewer, String(marks)]);

  function takeRegion(...corners) {
    setDrawing(false);
    if (!corners.length) return;
    const points = corners.map(([x, y]) => viewer.viewport.pointFromPixel(new OpenSeadragon.Point(x, y)));
    const shares = (values) => values.map((it) => +Math.min(1, Math.max(0, it)).toFixed(4)).sort((a, b) => a - b);
    const [left, right] = shares(points.map((point) => point.x));
    const [top, bottom] = shares(points.map((point) => (point.y * width) / height));
    if (right > left && bottom > top) onRegion([left, top, right, bottom]);
  }

  const zoom = (factor) => viewer.viewport.zoomBy(factor).applyConstraints();
  return html`<div class="viewer" aria-busy=${!drawn && !tiles.error}>
    ${preview && !drawn && html`<img class="preview" src=${preview} alt="" />`}
    <div class="tiles" ref=${element}></div>
    ${drawing && html`<${Lasso} onDone=${takeRegion} />`}
    <${Failure} error=${tiles.error} retry=${tiles.reload} />
    <fieldset class="tools" aria-label="View" disabled=${!viewer}>
      <${IconButton} icon="plus" label="Zoom in" onClick=${() => zoom(1.6)} />
      <${IconButton} icon="minus" label="Zoom out" onClick=${() => zoom(1 / 1.6)} />
      <${IconButton} icon="whole" label="Whole sheet" onClick=${() => show()} />
      <${IconButton} icon="rotate" label="Rotate" onClick=${() => viewer.viewport.rotateBy(90, null, true)} />
      ${onNextLabel && html`<button type="button" onClick=${onNextLabel}>Next label <kbd>F4</kbd></button>`}
      ${
        onRegion &&
        html`<button type="button" aria-pressed=${drawing} onClick=${() => setDrawing(!drawing)}>
          <${Icon} name="box" />Draw a box
        </button>`
      }
      ${children}
    </fieldset>
  </div>`;
}

function tileSource(path, position, width, height) {
  return {
    width,
    height,
    tileSize: 510,
    tileOverlap: 1,
    minLevel: Math.min(8, Math.ceil(Math.log2(Math.max(width, height)))),
    getTileUrl: (level, x, y) => `${path}/tiles?level=${level}&x=${x}&y=${y}&position=${position}`,
    hasTransparency: () => false,
    downloadTileStart(job) {
      job.userData.controller = new AbortController();
      getBlob(job.src, {}, job.userData.controller.signal)
        .then(createImageBitmap)
        .then(
          (bitmap) => job.finish(bitmap, null, "imageBitmap"),
          (error) => job.userData.controller.signal.aborted || job.fail(error.message, null),
        );
    },
    downloadTileAbort: (job) => job.userData.controller?.abort(),
  };
}
