import { isRunning, send } from "../lib/api.js";
import { capitalised, duration, joined, moment, number } from "../lib/format.js";
import { link } from "../lib/router.js";
import { html, useAction, useWorkspace } from "../lib/ui.js";
import { Failure } from "./states.js";

const KINDS = { edit: "Edit across a selection", accept: "Accept unseen", "build-index": "Change of encoder" };
const LOOKS = { succeeded: "good", failed: "bad" };
const COUNTED = ["created", "updated", "changed", "unchanged", "kept", "failed", "with_warnings"];

export function Job({ job, onChange }) {
  const { canWrite } = useWorkspace();
  const action = useAction();
  const title = KINDS[job.kind] ?? capitalised(job.kind.replaceAll("-", " "));
  const counts = COUNTED.filter((name) => job.result?.[name]).map(
    (name) => `${number(job.result[name])} ${name.replace("_", " ")}`,
  );
  const progress = isRunning(job) && job.total > 0 && `${number(job.done)} of ${number(job.total)}`;
  const cancel = () => action.run(() => send("POST", `v1/jobs/${job.id}/cancel`).then(onChange));
  return html`<div class="job">
    <div class="row">
      <strong
        >${job.kind === "import" && canWrite ? html`<a href=${link(job.collection, "add", { job: job.id })}>${title}</a>` : title}</strong
      >
      <span class="chip ${LOOKS[job.status] ?? ""}">${capitalised(job.status)}</span>
      <span class="grow"
        >${joined(progress, job.seconds_remaining && `${duration(job.seconds_remaining)} left`, ...counts, job.error)}</span
      >
      <time class="faint" datetime=${job.created_at}>${moment(job.created_at)}</time>
      ${canWrite && isRunning(job) && html`<button type="button" class="link" onClick=${cancel}>Cancel</button>`}
    </div>
    ${isRunning(job) && html`<progress aria-label=${title} max=${job.total || 1} value=${job.done}></progress>`}
    <${Failure} error=${action.error} />
  </div>`;
}
