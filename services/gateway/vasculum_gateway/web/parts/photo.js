import { percent } from "../lib/format.js";
import { html, useState } from "../lib/ui.js";
import { useObjectUrl } from "./card.js";
import { Empty } from "./states.js";

/** An image from the user's disk, with `marks` ({box, colour, text}) on it. */
export function Photo({ file, marks = [] }) {
  const url = useObjectUrl(file);
  const [failed, setFailed] = useState(null);
  const mark = ({ box: [left, top, right, bottom], colour, text }, index) => {
    const above = marks.slice(0, index).filter(({ box }) => box[0] === left && box[1] === top).length; // at one corner
    const place = {
      left: percent(left, 2),
      top: percent(top, 2),
      width: percent(right - left, 2),
      height: percent(bottom - top, 2),
    };
    return html`<div class="tile" style=${{ ...place, color: colour }}>
      <span style=${{ top: `${1.5 * above}em` }}>${text}</span>
    </div>`;
  };
  return html`<div class="viewer photo">
    ${
      failed === url
        ? html`<${Empty} title="This browser cannot show ${file.name}" />`
        : html`<figure><img src=${url} alt=${file.name} onError=${() => setFailed(url)} />${marks.map(mark)}</figure>`
    }
  </div>`;
}
