// Which fields a specimen shows, which of them need attention, and where on the sheet to look.
import { DERIVED, ESSENTIAL, GROUPS, PARTS, WRITTEN_FOR, writtenOf } from "../lib/terms.js";

const LISTED = new Set([...Object.values(GROUPS).flat(), ...Object.values(PARTS).flat(), "occurrenceID"]);
const OFF_THE_MAIN_LABEL = [...GROUPS.Identification, ...PARTS.scientificName, "catalogNumber", "verbatimLabel"];
// As shares of the sheet. A label may have been found in pieces, so no less than a usual label's width is shown.
const [MARGIN, LEAST_WIDTH] = [0.03, 0.4];

export const asText = (value) => String(value ?? "");

/** Pairs of a heading and its fields. `added` are terms to show although the record lacks them. */
export function groupsOf(specimen, { sure, accepted, added, edited, sampled }) {
  const asked = new Set([...added, ...edited]);
  const present = new Set([...Object.keys(specimen.record), ...asked]);
  const needsLook = (term) =>
    ["missing", "doubtful", "disputed", ...(sampled ? ["read"] : [])].includes(
      statusOf(specimen, term, sure, accepted),
    );

  /** One look at a term settles its parts. It settles its words as written too, unless they differ or were misread. */
  function isSettledWith(term, whole) {
    const made = WRITTEN_FOR[term];
    const follows =
      DERIVED.includes(term) && whole in specimen.record && statusOf(specimen, term, sure, accepted) !== "disputed";
    if (!made) return Boolean(whole) && (follows || needsLook(whole));
    const [written, value] = [term, made].map((each) => asText(specimen.record[each]));
    return (
      needsLook(made) && value !== "" && (made === "eventDate" || written.includes(value)) && !edited.includes(made)
    );
  }
  function field(term, whole) {
    const status = statusOf(specimen, term, sure, accepted);
    const stop = needsLook(term) && !isSettledWith(term, whole) && term !== "verbatimLabel"; // nobody proofreads it all
    const repeats = (part) =>
      DERIVED.includes(part.term) && term in specimen.record && !part.stop && !asked.has(part.term);
    return {
      term,
      stop,
      status: status === "doubtful" && !stop ? "read" : status,
      confidence: specimen.confidence[term],
      parts: (PARTS[term] ?? [])
        .filter((part) => present.has(part))
        .map((part) => field(part, term))
        .filter((part) => !repeats(part)),
    };
  }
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

export const evidenceOf = ({ reading }, term) =>
  (term !== "verbatimLabel" && (reading?.evidence[term] ?? reading?.evidence[writtenOf(term)])?.boxes) || [];

const centreOf = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2];
function holds({ box }, inner) {
  const [x, y] = centreOf(inner);
  return box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3];
}

/** The labels worth reading: first the one that tells most of the gathering, and the collector's among equals. */
function labelsOf({ reading }) {
  const boxes = Object.entries(reading?.evidence ?? {})
    .filter(([term]) => !OFF_THE_MAIN_LABEL.includes(term))
    .flatMap(([, evidence]) => evidence.boxes.slice(0, 1));
  const weight = (label) => boxes.filter((box) => holds(label, box)).length + (label.kind === "collector") / 2;
  return (reading?.labels ?? [])
    .filter((label) => label.box && !["ruler", "chart"].includes(label.kind))
    .sort((one, other) => weight(other) - weight(one));
}

/** What the viewer can show in turn: each label, then the whole sheet. */
export const viewsOf = (specimen) => [
  ...labelsOf(specimen).map(({ box, rotation }) => ({ box: padded(box), rotation })),
  {},
];

/** The whole label that bears the term's evidence, so that the view stays still from one field to the next. */
export function targetOf(specimen, term) {
  const boxes = evidenceOf(specimen, term);
  if (!boxes.length) return viewsOf(specimen)[0];
  const label = labelsOf(specimen).find((each) => holds(each, boxes[0]));
  const shown = label ? [label.box, ...boxes] : boxes;
  const around = [0, 1, 2, 3].map((side) => (side < 2 ? Math.min : Math.max)(...shown.map((box) => box[side])));
  return { box: padded(around), rotation: label?.rotation };
}

function padded([left, top, right, bottom]) {
  const beside = Math.max(MARGIN, (LEAST_WIDTH - (right - left)) / 2);
  return [left - beside, top - MARGIN, right + beside, bottom + MARGIN].map((edge) => Math.min(1, Math.max(0, edge)));
}
