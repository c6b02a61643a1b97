import { get } from "./lib/api.js";
import { currentKey, signOut } from "./lib/session.js";
import { html, render, useListener, useLoad, useState } from "./lib/ui.js";
import { Loaded } from "./parts/states.js";
import { Shell } from "./shell.js";
import { SignIn } from "./views/sign-in.js";

function App() {
  const [session, setSession] = useState({ key: currentKey() });
  useListener(window, "session", (event) => setSession({ key: currentKey(), reason: event.detail }));
  return session.key ? html`<${SignedIn} key=${session.key} />` : html`<${SignIn} reason=${session.reason} />`;
}

function SignedIn() {
  const loaded = useLoad(async (signal) => {
    const [me, vocabulary, { collections }] = await Promise.all(
      ["key", "terms", "collections"].map((name) => get(`v1/${name}`, {}, signal)),
    );
    return { me, vocabulary, collections };
  }, []);
  async function reloadCollections() {
    loaded.set({ ...loaded.data, ...(await get("v1/collections")) });
  }
  return html`<${Loaded} from=${loaded}
      >${(data) => html`<${Shell} ...${data} reloadCollections=${reloadCollections} />`}<//
    >
    ${loaded.error && html`<p class="empty"><button type="button" onClick=${() => signOut()}>Use another key</button></p>`}`;
}

// A file dropped beside a drop zone would replace the app with itself.
for (const type of ["dragover", "drop"])
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());

render(html`<${App} />`, document.getElementById("app"));
