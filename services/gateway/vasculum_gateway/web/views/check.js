import { link } from "../lib/router.js";
import { html, useWorkspace } from "../lib/ui.js";
import { Duplicates } from "./check/duplicates.js";
import { Mislabels } from "./check/mislabels.js";
import { Quadrat } from "./check/quadrat.js";

const TABS = new Map([
  ["mislabels", ["Likely mislabels", Mislabels]],
  ["duplicates", ["Duplicates", Duplicates]],
  ["quadrat", ["Quadrat photo", Quadrat]],
]);

export function Check({ query }) {
  const { collection } = useWorkspace();
  const current = TABS.has(query.tab) ? query.tab : "mislabels";
  const [, Tab] = TABS.get(current);
  return html`<div class="toolbar">
      <h1>Check</h1>
      <nav class="tabs" aria-label="Checks">
        ${[...TABS].map(([tab, [title]]) => html`<a href=${link(collection, "check", { tab })} aria-current=${tab === current && "page"}>${title}</a>`)}
      </nav>
    </div>
    <${Tab} query=${query} />`;
}
