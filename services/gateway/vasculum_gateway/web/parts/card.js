import { getBlob, specimenPath } from "../lib/api.js";
import { gatheringOf, joined, placeOf } from "../lib/format.js";
import { sheetLink } from "../lib/router.js";
import { html, useEffect, useLoad, useMemo, useRef, useSeen } from "../lib/ui.js";
import { Name } from "./states.js";

export function useObjectUrl(blob) {
  const url = useMemo(() => blob && URL.createObjectURL(blob), [blob]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return url;
}

/** Fetched by script, since the request needs the key, and only once it is on screen. */
export function Thumbnail({ sheet }) {
  const frame = useRef();
  const absent = sheet.images?.length === 0;
  const wanted = useSeen(frame) && !absent;
  const path = `${specimenPath(sheet)}/thumbnail`;
  const image = useLoad((signal) => (wanted ? getBlob(path, {}, signal) : null), [path, wanted]);
  const url = useObjectUrl(image.data);
  const withheld = sheet.record?.informationWithheld;
  return html`<span class="thumbnail" ref=${frame}>
    ${url ? html`<img src=${url} alt="" />` : (absent || image.error) && (withheld ? "Image withheld" : "No image")}
  </span>`;
}

/** A sheet in a gallery. Its children are laid over the image. */
export const Card = ({ sheet, href = sheetLink(sheet), note, children }) =>
  html`<li class="card">
    <a href=${href}>
      <${Thumbnail} sheet=${sheet} />
      <strong><${Name} name=${sheet.record.scientificName} /></strong>
      <span>${gatheringOf(sheet.record)}</span>
      <span>${joined(sheet.record.eventDate, placeOf(sheet.record))}</span>
      <span class="card-foot"><span>${sheet.id}</span>${note}</span>
    </a>
    ${children}
  </li>`;
