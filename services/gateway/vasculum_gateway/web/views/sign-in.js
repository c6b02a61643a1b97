import { signIn } from "../lib/session.js";
import { html, submitting } from "../lib/ui.js";
import { Failure, Labelled } from "../parts/states.js";

export const SignIn = ({ reason }) =>
  html`<main class="gate">
    <form class="panel" onSubmit=${submitting(({ key, stay }) => signIn(key.trim(), Boolean(stay)))}>
      <h1 class="brand"><img src="app/icon.svg" alt="" />Vasculum</h1>
      <p>Open the link that <code>vasculum serve</code> printed, or paste your key.</p>
      <${Labelled} label="Key">
        <input name="key" type="password" required autofocus autocomplete="current-password" pattern="\\s*[!-~]+\\s*" />
      <//>
      <label class="tick"><input name="stay" type="checkbox" />Stay signed in on this computer</label>
      <${Failure} error=${reason && { message: reason }} />
      <button class="primary">Sign in</button>
      <p class="faint">An administrator makes keys with <code>vasculum keys create</code>.</p>
    </form>
  </main>`;
