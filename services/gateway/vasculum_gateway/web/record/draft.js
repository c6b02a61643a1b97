// A specimen with a person's unsaved edits, and saving them without overwriting anybody.
import { get, send, specimenPath } from "../lib/api.js";
import { useLayoutEffect, useState } from "../lib/ui.js";
import { asText } from "./fields.js";

/** Edits survive a move to another sheet or view. Each keeps the revision that it began from. */
const unsaved = new Map();
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

export function keepDraft(specimen, edits, clashes = []) {
  if (Object.keys(edits).length) unsaved.set(specimenPath(specimen), { specimen, edits, clashes });
  else unsaved.delete(specimenPath(specimen));
}

export function useDraft(loaded) {
  const path = specimenPath(loaded);
  const [state, setState] = useState(() => unsaved.get(path) ?? { specimen: loaded, edits: {}, clashes: [] });
  const { specimen, edits, clashes } = state;
  useLayoutEffect(() => keepDraft(specimen, edits, clashes), [state]);

  /** Setting a term to its stored value withdraws the edit. Either way the person has decided a clash. */
  const edit = (values) =>
    setState((now) => ({
      ...now,
      edits: differing({ ...now.edits, ...values }, now.specimen),
      clashes: now.clashes.filter((term) => !(term in values)),
    }));

  const show = (newer) => setState((now) => ({ ...now, specimen: newer, edits: differing(now.edits, newer) }));

  /** Resolves to the saved specimen, or to null if somebody else's change has to be looked at first. */
  async function save(flags, revision = specimen.revision) {
    if (clashes.length) throw new Error("Choose between your value and the other person's first.");
    try {
      const saved = await send("PATCH", path, { record: edits, revision, ...flags });
      unsaved.delete(path);
      const typedSince = (now) => Object.entries(now.edits).filter(([term, text]) => edits[term] !== text);
      setState((now) => ({ specimen: saved, edits: Object.fromEntries(typedSince(now)), clashes: [] }));
      return saved;
    } catch (error) {
      if (error.status !== 409) throw error;
    }
    const latest = await get(path);
    const terms = Object.keys({ ...specimen.record, ...latest.record });
    const changed = terms.filter((term) => specimen.record[term] !== latest.record[term]);
    if (!changed.length && latest.reviewed_at === specimen.reviewed_at) return save(flags, latest.revision);
    setState((now) => {
      const mine = differing(now.edits, latest);
      return { specimen: latest, edits: mine, clashes: changed.filter((term) => term in mine), overtaken: { changed } };
    });
    return null;
  }

  const valueOf = (term) => edits[term] ?? asText(specimen.record[term]);
  return { ...state, dirty: Object.keys(edits).length > 0, valueOf, edit, show, save };
}

const differing = (edits, { record }) =>
  Object.fromEntries(Object.entries(edits).filter(([term, text]) => text !== asText(record[term])));
