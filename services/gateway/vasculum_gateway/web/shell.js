// The bar at the top, and the view that the address names.
import { collectionPath, send } from "./lib/api.js";
import { go, link, useRoute } from "./lib/router.js";
import { signOut } from "./lib/session.js";
import { html, useEffect, useErrorBoundary, useState, useWorkspace, Workspace } from "./lib/ui.js";
import { Dialog } from "./parts/dialog.js";
import { IconButton } from "./parts/icon.js";
import { Choice, Empty, Failure, Labelled } from "./parts/states.js";
import { Toasts } from "./parts/toast.js";
import { Add } from "./views/add.js";
import { Check } from "./views/check.js";
import { Explore } from "./views/explore.js";
import { CollectionMap } from "./views/map.js";
import { Overview } from "./views/overview.js";
import { Review } from "./views/review.js";
import { Settings } from "./views/settings.js";
import { Sheet } from "./views/sheet.js";
import { Similar } from "./views/similar.js";
import { Supervise } from "./views/supervise.js";

const VIEWS = new Map([
  ["overview", { title: "Overview", View: Overview }],
  ["add", { title: "Add", View: Add, writes: true }],
  ["review", { title: "Review", View: Review, writes: true }],
  ["supervise", { title: "Supervise", View: Supervise, writes: true }],
  ["explore", { title: "Explore", View: Explore }],
  ["map", { title: "Map", View: CollectionMap }],
  ["check", { title: "Check", View: Check }],
  ["settings", { title: "Settings", View: Settings, writes: true }],
  ["sheet", { title: "Sheet", View: Sheet, below: "explore" }],
  ["similar", { title: "Similar sheets", View: Similar, below: "explore" }],
]);
const FIRST_COLLECTION = "herbarium";

export function Shell({ me, collections, ...shared }) {
  const route = useRoute();
  const canWrite = me.role !== "read";
  const collection = route.collection || (collections[0]?.name ?? me.collections?.[0] ?? FIRST_COLLECTION);
  const name = collections.length ? (VIEWS.has(route.view) ? route.view : "overview") : "add";
  const { title, View, writes, below } = VIEWS.get(name);
  useEffect(() => void (document.title = `${title} · ${collection} · Vasculum`), [title, collection]);
  const offered = [...VIEWS].filter(([, view]) => collections.length && !view.below && (canWrite || !view.writes));

  return html`<${Workspace.Provider}
    value=${{ me, canWrite, isAdmin: me.role === "admin", collections, collection, ...shared }}
  >
    <header class="bar">
      <a class="brand" href=${link(collection, "overview")}><img src="app/icon.svg" alt="" />Vasculum</a>
      <${Collections} view=${below ?? name} />
      <nav aria-label="Views">
        ${offered.map(([each, view]) => html`<a href=${link(collection, each)} aria-current=${each === (below ?? name) && "page"}>${view.title}</a>`)}
      </nav>
      <a href="docs" target="_blank">API</a>
      <span title="Role: ${me.role}">${me.holder}</span>
      <button type="button" class="link" onClick=${() => signOut()}>Sign out</button>
    </header>
    <${Guarded} key="${collection}/${name}">
      ${
        writes && !canWrite
          ? html`<${Empty}
              title=${collections.length ? "This key may only read" : "There is no collection for this key yet"}
            >
              <p>This view needs a key with the role <code>write</code>.</p>
            <//>`
          : html`<${View} query=${route.query} />`
      }
    <//>
    <${Toasts} />
  <//>`;
}

function Guarded({ children }) {
  const [error, reset] = useErrorBoundary(reportError);
  return html`<main>${error ? html`<${Failure} error=${error} retry=${reset} />` : children}</main>`;
}

function Collections({ view }) {
  const { collections, collection, canWrite, me, reloadCollections } = useWorkspace();
  const [creating, setCreating] = useState(false);
  async function create({ name, title }) {
    if (collections.some((each) => each.name === name)) throw new Error(`There is already a collection named ${name}.`);
    await send("PUT", collectionPath(name), { title });
    await reloadCollections();
    go(link(name, "add"));
  }
  const options = collections.map(({ name, settings }) => [name, settings.title ?? name]);
  return html`<div class="row">
    ${options.length > 0 && html`<${Choice} aria-label="Collection" value=${collection} options=${options} onChoose=${(name) => go(link(name, view))} />`}
    ${canWrite && !me.collections && html`<${IconButton} icon="plus" label="New collection" onClick=${() => setCreating(true)} />`}
    ${
      creating &&
      html`<${Dialog} title="New collection" confirm="Create" onSubmit=${create} onClose=${() => setCreating(false)}>
        <${Labelled} label="Short name, without spaces"><input name="name" required placeholder="vascular-plants" /><//>
        <${Labelled} label="Title (optional)"><input name="title" /><//>
      <//>`
    }
  </div>`;
}
