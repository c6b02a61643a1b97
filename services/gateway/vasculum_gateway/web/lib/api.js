// Calls to the gateway's public API. Paths are relative, so the app also works below a proxy's prefix.
import { currentKey, signOut } from "./session.js";

const RETRIES = 3;

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const collectionPath = (name) => `v1/collections/${encodeURIComponent(name)}`;
export const specimenPath = ({ collection, id }) => `${collectionPath(collection)}/specimens/${encodeURIComponent(id)}`;
export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** A list repeats its name, and what is empty is left out. */
export function queryString(values = {}) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const text = String(new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")));
  return text && `?${text}`;
}

export async function request(method, path, { query, json, form, signal } = {}) {
  const key = currentKey();
  const headers = { Authorization: `Bearer ${key}`, ...(json && { "Content-Type": "application/json" }) };
  const body = json ? JSON.stringify(json) : form && formData(form);
  for (let attempt = 0; ; attempt++) {
    const response = await fetch(path + queryString(query), { method, headers, body, signal }).catch(() => {
      throw new ApiError("The server does not answer. Check that Vasculum is running, then try again.");
    });
    if (response.ok) return response;
    if (response.status === 503 && ["GET", "PUT"].includes(method) && attempt < RETRIES) {
      await pause(500 * 2 ** attempt);
      continue;
    }
    const { detail } = await response.json().catch(() => ({}));
    if (response.status === 401 && key === currentKey()) signOut(detail);
    const cause = detail?.replaceAll(/(^|; )(?:body|query)\./g, "$1"); // which part of the request is nothing to the user
    throw new ApiError(cause ?? `The server answered ${response.status} ${response.statusText}.`, response.status);
  }
}

export async function call(method, path, options) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query, signal) => call("GET", path, { query, signal });
export const send = (method, path, json) => call(method, path, { json });
export const getBlob = async (path, query, signal) => (await request("GET", path, { query, signal })).blob();

/** An answer over the whole collection, which the server may first have to compute. */
export async function analysis(path, query, signal) {
  for (;;) {
    const response = await request("GET", path, { query: { ...query, wait: 5 }, signal });
    if (response.status !== 202) return response.json();
    await pause(500);
  }
}

export const isRunning = (job) => ["queued", "running"].includes(job.status);

export async function finished(job) {
  while (isRunning(job)) {
    await pause(400);
    job = await get(`v1/jobs/${job.id}`);
  }
  if (job.status === "failed") throw new ApiError(job.error);
  return job;
}

/** Corrects a sheet as a list showed it, unless somebody has changed these terms since. */
export async function correctAsSeen(sheet, values) {
  const { record, revision } = await get(specimenPath(sheet));
  const changed = Object.keys(values).find((term) => ![sheet.record[term], values[term]].includes(record[term]));
  if (changed) throw new ApiError(`Somebody has changed ${changed} of ${sheet.id} meanwhile. Reload the page.`, 409);
  return send("PATCH", specimenPath(sheet), { record: values, revision });
}

/** For a small file. A link cannot carry the key, so it is fetched and then handed to the browser. */
export async function download(path, name) {
  const href = URL.createObjectURL(await getBlob(path));
  follow(href, name);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The browser streams it to disk, whatever its size. The key goes in a cookie for this one address and ten seconds. */
export async function saveExport(collection, query) {
  await get(collectionPath(collection)); // a failed download would not say why
  const { pathname, protocol } = new URL(`${collectionPath(collection)}/export`, location);
  const limits = `path=${pathname}; max-age=10; samesite=strict${protocol === "https:" ? "; secure" : ""}`;
  document.cookie = `vasculum-download=${encodeURIComponent(currentKey())}; ${limits}`;
  follow(pathname + queryString(query));
}

const follow = (href, download = "") => Object.assign(document.createElement("a"), { href, download }).click();

function formData(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    for (const each of [value ?? []].flat()) data.append(name, each);
  }
  return data;
}
