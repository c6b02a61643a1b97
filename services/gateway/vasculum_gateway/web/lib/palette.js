export const PALETTE = [
  "#2a6fb0",
  "#e08214",
  "#2e8b57",
  "#c7374a",
  "#7d5bb5",
  "#17a2b0",
  "#8c5a3c",
  "#d463ab",
  "#9a9a1f",
  "#1f3a68",
  "#f0b429",
  "#6cc070",
  "#7fb8e6",
  "#7a1f3d",
  "#f08f84",
  "#b9a0e0",
  "#16503a",
  "#c7a46b",
];
export const NO_COLOUR = "#c2c4bd";

const RAMP = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [222, 200, 30],
];

/** A colour from dark (0) to light (1), for values that have an order. */
export function ramp(share) {
  const position = Math.min(share, 0.9999) * (RAMP.length - 1);
  const [from, to] = RAMP.slice(Math.floor(position));
  const channels = from.map((value, channel) => Math.round(value + (to[channel] - value) * (position % 1)));
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}
