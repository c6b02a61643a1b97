export const number = (value) => value.toLocaleString("en");
export const plural = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const REGIONS = new Intl.DisplayNames("en", { type: "region" });
export const countryName = (code) => (/^[A-Z]{2}$/.test(code) ? REGIONS.of(code) : code);

export const placeOf = (record) => joined(record.country ?? countryName(record.countryCode), record.stateProvince);
export const gatheringOf = (record) => [record.recordedBy, record.recordNumber].filter(Boolean).join(" ");
