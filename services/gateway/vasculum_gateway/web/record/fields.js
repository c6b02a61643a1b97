// Which fields a specimen shows, which of them need attention, and where on the sheet to look.
import { ESSENTIAL, GROUPS, PARTS } from "../lib/terms.js";

const LISTED = new Set([...Object.values(GROUPS).flat(), ...Object.values(PARTS).flat(), "occurrenceID"]);
const MARGIN = 0.03;

export const asText = (value) => String(value ?? "");

/** Pairs of a heading and its fields. `added` are terms to show although the record lacks them. */
export function groupsOf(specimen, { sure, accepted, added, sampled }) {
  const present = new Set([...Object.keys(specimen.record), ...added]);
  const field = (term, parent) => {
    const status = statusOf(specimen, term, sure, accepted);
    const needsLook = ["missing", "doubtful", "disputed"].includes(status) || (sampled && status === "read");
    const stop = needsLook && !parent?.stop; // parts follow their term, so one look at it settles them too
    const self = {
      term,
      status: parent?.stop && status === "doubtful" ? "read" : status,
      stop,
      confidence: specimen.confidence[term],
    };
    return { ...self, parts: (PARTS[term] ?? []).filter((part) => present.has(part)).map((part) => field(part, self)) };
  };
  return Object.entries({ ...GROUPS, More: [...present].filter((term) => !LISTED.has(term)) })
    .map(([heading, terms]) => [heading, terms.map((term) => field(term))])
    .filter(([, fields]) => fields.length);
}

export const stopsOf = (groups) =>
  groups
    .flatMap(([, fields]) => fields.flatMap((field) => [field, ...field.parts]))
    .filter((field) => field.stop)
    .map((field) => field.term);

function statusOf(specimen, term, sure, accepted) {
  const open = !specimen.reviewed_at && specimen.reading;
  if (term in specimen.corrected) return "corrected";
  if (!(term in specimen.record)) return open && ESSENTIAL.includes(term) ? "missing" : "blank";
  if (open && specimen.disagreements.some((each) => each.term === term)) return "disputed";
  if (specimen.sources[term] !== "read") return specimen.sources[term] ?? "blank";
  if (accepted.includes(term)) return "accepted";
  return open && !(specimen.confidence[term] >= sure) ? "doubtful" : "read";
}

export const evidenceOf = (specimen, term) => specimen.reading?.evidence[term]?.boxes ?? [];

/** The evidence with the whole length of its lines; without evidence, the collector's label. */
export function targetOf(specimen, term) {
  const labels = specimen.reading?.labels.filter((label) => label.box) ?? [];
  const boxes = evidenceOf(specimen, term);
  if (!boxes.length) {
    const label = labels.find((each) => each.kind === "collector");
    return label ? { box: padded(label.box), rotation: label.rotation } : {};
  }
  const [x, y] = [(boxes[0][0] + boxes[0][2]) / 2, (boxes[0][1] + boxes[0][3]) / 2];
  const label = labels.find(({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
  const [left, top, right, bottom] = label?.box ?? [x - 0.1, y - 0.1, x + 0.1, y + 0.1];
  const line = label?.rotation % 180 ? [x, top, x, bottom] : [left, y, right, y];
  const around = [0, 1, 2, 3].map((side) =>
    (side < 2 ? Math.min : Math.max)(...[line, ...boxes].map((box) => box[side])),
  );
  return { box: padded(around), rotation: label?.rotation };
}

const padded = (box) => box.map((edge, side) => (side < 2 ? Math.max(0, edge - MARGIN) : Math.min(1, edge + MARGIN)));
