// Sends images to an import job. It goes on while the user works in other views.
import { call, collectionPath } from "../../lib/api.js";
import { toast } from "../../parts/toast.js";

const AT_ONCE = 3;
const sending = new Set();
addEventListener("beforeunload", (event) => sending.size && event.preventDefault());

export const isSending = (job) => sending.has(job.id);

/** Starts a job that waits for these files. */
export function announce(collection, files) {
  const names = new File([files.map((file) => file.name.replaceAll(/[\r\n]/g, " ")).join("\n")], "names.txt");
  return call("POST", `${collectionPath(collection)}/imports/uploads`, { form: { file: names } });
}

export const upload = (job, number, file) => call("PUT", `v1/jobs/${job.id}/items/${number}`, { form: { file } });

export async function uploadAll(job, files) {
  const remaining = files.entries();
  async function work() {
    for (const [index, file] of remaining) {
      if (!isSending(job)) return;
      await upload(job, index + 1, file).catch((error) => {
        toast(`${file.name}: ${error.message}`);
        if (![413, 415, 422].includes(error.status)) sending.delete(job.id); // not this file's fault
      });
    }
  }
  sending.add(job.id);
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  sending.delete(job.id);
}
