// Sends images to an import job. It goes on while the user works in other views.
import { call, collectionPath } from "../../lib/api.js";
import { toast } from "../../parts/toast.js";

const AT_ONCE = 3;
const FILES_FAULT = [413, 415, 422];

/** For each job that this tab has fed, whether it still does. */
export const sending = new Map();
addEventListener("beforeunload", (event) => [...sending.values()].includes(true) && event.preventDefault());

/** Starts a job that waits for these files. */
export function announce(collection, files) {
  const names = files.map((file) =>
    (file.pathInFolder || file.webkitRelativePath || file.name).replaceAll(/[\r\n]/g, " "),
  );
  const form = { file: new File([names.join("\n")], "names.txt") };
  return call("POST", `${collectionPath(collection)}/imports/uploads`, { form });
}

/** A file that the server turns away is reported as failed, so that the job does not wait for it. */
export async function upload(job, number, file) {
  const path = `v1/jobs/${job.id}/items/${number}`;
  try {
    return await call("PUT", path, { form: { file } });
  } catch (error) {
    if (!FILES_FAULT.includes(error.status)) throw error;
    return call("PUT", path, { query: { error: error.message } });
  }
}

export async function uploadAll(job, files) {
  const remaining = files.entries();
  async function work() {
    for (const [index, file] of remaining) {
      if (sending.get(job.id)) await upload(job, index + 1, file);
    }
  }
  sending.set(job.id, true);
  await Promise.all(Array.from({ length: AT_ONCE }, work)).catch((error) => toast(`Sending stopped. ${error.message}`));
  sending.set(job.id, false);
}
