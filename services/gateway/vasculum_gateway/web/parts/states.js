// Loading, empty and failed states, and small displays that every view shares.
import { html } from "../lib/ui.js";

export const Loading = ({ text = "Loading…" }) => html`<p class="loading" role="status">${text}</p>`;

export const Empty = ({ title, children }) =>
  html`<div class="empty">
    <h2>${title}</h2>
    ${children}
  </div>`;

export const Failure = ({ error, retry }) =>
  error &&
  html`<p class="notice failure" role="alert">
    <span>${error.message}</span>${retry && html`<button type="button" onClick=${retry}>Try again</button>`}
  </p>`;

/** Shows the result of `useLoad` through its child, a function of the data. */
export function Loaded({ from, text, children }) {
  if (from.error) return html`<${Failure} error=${from.error} retry=${from.reload} />`;
  return from.data === undefined ? html`<${Loading} text=${text} />` : children(from.data);
}

export const Labelled = ({ label, children }) => html`<label class="labelled"><span>${label}</span>${children}</label>`;

/** `options` are pairs of a value and its text. In a form that keeps its own values, `initial` is chosen at first. */
export const Choice = ({ options, initial, onChoose, ...select }) =>
  html`<select onChange=${(event) => onChoose?.(event.target.value)} ...${select}>
    ${options.map(([value, text]) => html`<option value=${value} defaultSelected=${value === initial}>${text}</option>`)}
  </select>`;

export const Table = ({ columns, children }) =>
  html`<table>
    <thead>
      <tr>
        ${columns.map((name) => html`<th scope="col">${name || html`<span class="unseen">Actions</span>`}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${children}
    </tbody>
  </table>`;

export const Panel = ({ title, actions, children }) =>
  html`<section class="panel" aria-label=${title}>
    <header>
      <h2>${title}</h2>
      ${actions}
    </header>
    ${children}
  </section>`;

/** A scientific name, with the genus and epithet in italics. */
export function Name({ name }) {
  if (!name) return html`<span class="faint">Not determined</span>`;
  const [, latin, rest] = String(name).match(/^(\S+(?: [a-z-]{3,}(?![.\w]))?)(.*)/s);
  return html`<span><i>${latin}</i>${rest}</span>`;
}
