// Addresses look like #/COLLECTION/VIEW?name=value.
import { queryString } from "./api.js";
import { useListener, useState } from "./ui.js";

export const link = (collection, view, query) => `#/${encodeURIComponent(collection)}/${view}${queryString(query)}`;
export const sheetLink = ({ collection, id }, view = "sheet") => link(collection, view, { id });

export function go(address) {
  location.hash = address;
}

/** Changes some of the present view's parameters. Only a `step` makes an entry for the Back button. */
export function refine(changes, { step = false } = {}) {
  const { collection, view, query } = currentRoute();
  location[step ? "assign" : "replace"](link(collection, view, { ...query, ...changes }));
}

export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useListener(window, "hashchange", () => setRoute(currentRoute()));
  return route;
}

function currentRoute() {
  const [, collection = "", view, search] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)(.*)/) ?? [];
  const name = new URLSearchParams(`name=${collection}`).get("name"); // unlike decodeURIComponent, never throws
  return { collection: name, view, query: Object.fromEntries(new URLSearchParams(search)) };
}
