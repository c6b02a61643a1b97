import { collectionPath, correctAsSeen, get, send, specimenPath } from "../../lib/api.js";
import { gatheringOf, joined } from "../../lib/format.js";
import { html, useWorkspace } from "../../lib/ui.js";
import { Card } from "../../parts/card.js";
import { Empty } from "../../parts/states.js";
import { Finding, Findings, renaming } from "./findings.js";

export const Duplicates = ({ query }) =>
  html`<${Findings} kind="duplicates" query=${query}>
    ${({ duplicates }) =>
      duplicates.length
        ? duplicates.map((group) => html`<${Group} key=${group.key} group=${group} />`)
        : html`<${Empty} title="No duplicates"
            ><p>Copies of one image show here, and sheets with the same collector, number and date.</p><//
          >`}
  <//>`;

function Group({ group: { key, kind, specimens, conflicts, dismissed } }) {
  const { collection, me } = useWorkspace();
  const dismiss = (dismissed) => send("PUT", `${collectionPath(collection)}/duplicates/dismissed`, { key, dismissed });
  const [{ record }] = specimens;
  const title = kind === "image" ? "The same image" : joined("One gathering", gatheringOf(record), record.eventDate);

  /** Notes the others in each sheet's associatedOccurrences, and gives those of this collection the chosen name. */
  async function accept(scientificName) {
    const saved = [];
    // A link from an open sheet would tell everybody where a protected one was collected.
    const open = await Promise.all(specimens.map(async (sheet) => !(await get(specimenPath(sheet))).protected));
    for (const sheet of specimens.filter((each) => each.collection === collection)) {
      const links = specimens
        .filter((each, index) => each !== sheet && open[index])
        .map((each) => `duplicate of: ${each.record.occurrenceID}`);
      const associatedOccurrences = [
        ...new Set([...(sheet.record.associatedOccurrences?.split(" | ") ?? []), ...links]),
      ].join(" | ");
      const renamed = scientificName && !sheet.record.scientificName?.startsWith(scientificName);
      if (!renamed && associatedOccurrences === (sheet.record.associatedOccurrences ?? "")) continue;
      saved.push(
        await correctAsSeen(sheet, {
          ...(links.length > 0 && { associatedOccurrences }),
          ...(renamed && renaming(sheet, { scientificName }, me)),
        }),
      );
    }
    await dismiss(true);
    return saved;
  }
  return html`<${Finding}
    id=${key}
    label=${title}
    title=${html`${title} ${conflicts.length > 0 && html`<span class="chip doubt">The names differ</span>`}`}
    choices=${[["Link as duplicates", () => accept()], ...conflicts.map((name) => [`Link as ${name}`, () => accept(name)])]}
    dismissed=${dismissed}
    dismiss=${dismiss}
  >
    ${kind === "image" && html`<p class="faint">If one sheet was stored twice, open the spare copy and delete it.</p>`}
    <ul class="gallery">
      ${specimens.map((sheet) => html`<${Card} sheet=${sheet} note=${sheet.collection !== collection && sheet.collection} />`)}
    </ul>
  <//>`;
}
