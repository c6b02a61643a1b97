import { collectionPath, finished, send } from "../../lib/api.js";
import { moment, number, plural } from "../../lib/format.js";
import { html, useState, useWorkspace } from "../../lib/ui.js";
import { Dialog } from "../../parts/dialog.js";
import { Labelled, Panel, Table } from "../../parts/states.js";
import { toast } from "../../parts/toast.js";

export function People({ reviewers, onChange }) {
  const { collection, me, isAdmin } = useWorkspace();
  const [holder, setHolder] = useState(null);

  async function rollBack({ since }) {
    const job = await send("POST", `${collectionPath(collection)}/rollbacks`, {
      holder,
      since: since && new Date(since),
    });
    const { changed = 0, kept } = (await finished(job)).result ?? {};
    toast(
      `Rolled back ${plural(changed, "specimen")}.${kept ? ` On ${number(kept)} more, a later change or a protection was kept.` : ""}`,
    );
    onChange();
  }
  const row = (person) =>
    html`<tr key=${person.holder}>
      <th scope="row">${person.holder}</th>
      <td>${number(person.reviewed)}</td>
      <td>${number(person.changes)}</td>
      <td>${person.last_change && moment(person.last_change)}</td>
      <td class="actions">
        ${
          person.last_change &&
          (isAdmin || person.holder === me.holder) &&
          html`<button
            type="button"
            class="link"
            aria-label="Roll back ${person.holder}"
            onClick=${() => setHolder(person.holder)}
          >
            Roll back
          </button>`
        }
      </td>
    </tr>`;
  return html`<${Panel} title="People">
    <${Table} columns=${["Key holder", "Sheets reviewed", "Values changed", "Last change", ""]}
      >${reviewers.map(row)}<//
    >
    ${
      holder &&
      html`<${Dialog}
        title="Roll back ${holder}"
        confirm="Roll back"
        onSubmit=${rollBack}
        onClose=${() => setHolder(null)}
      >
        <p>
          Their corrections are undone, and the sheets they accepted return to the queue. What others have changed since
          stays, and so does any protection of a locality.
        </p>
        <p>Each sheet's history keeps the values, but a rollback cannot itself be undone.</p>
        <${Labelled} label="Only changes since (leave blank for all)"><input name="since" type="datetime-local" /><//>
      <//>`
    }
  <//>`;
}
