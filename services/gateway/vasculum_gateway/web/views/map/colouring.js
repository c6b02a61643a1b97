import { countryName } from "../../lib/format.js";
import { NO_COLOUR, PALETTE, ramp } from "../../lib/palette.js";

export const COLOURINGS = ["family", "genus", "species", "country", "decade", "cluster"];

/** The highest rank that tells the sheets apart. */
export const usefulColouring = (map) =>
  ["family", "genus", "species"].find((rank) => map[rank].names.length > 2) ?? "cluster";

export const nameAt = (map, column, index) => countryName(map[column].names[map[column].codes[index]]);

/** A code for each point (-1 where the value is not known), and the legend's groups in order. */
export function colouring(map, by) {
  const codes =
    { decade: () => map.year.map((year) => (year ? Math.floor(year / 10) : -1)), cluster: () => map.cluster }[by]?.() ??
    map[by].codes;
  const nameOf =
    { decade: (code) => `${code}0s`, cluster: (code) => `Cluster ${code + 1}` }[by] ??
    ((code) => countryName(map[by].names[code]));
  const sizes = new Map();
  for (const code of codes) sizes.set(code, (sizes.get(code) ?? 0) + 1);
  const known = [...sizes.keys()]
    .filter((code) => code >= 0)
    .sort((a, b) => (by === "decade" ? a - b : sizes.get(b) - sizes.get(a) || nameOf(a).localeCompare(nameOf(b))));
  const groups = known.map((code, rank) => {
    const colour = by === "decade" ? ramp(rank / Math.max(1, known.length - 1)) : PALETTE[rank];
    return {
      code,
      name: nameOf(code),
      size: sizes.get(code),
      colour: colour ?? NO_COLOUR,
      ownColour: colour ?? PALETTE[0],
    };
  });
  if (sizes.has(-1))
    groups.push({ code: -1, name: "Not known", size: sizes.get(-1), colour: NO_COLOUR, ownColour: PALETTE[0] });
  return { codes, groups };
}
