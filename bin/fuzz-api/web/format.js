// Numbers and times as text. What is not known is a dash, and never 0.

export const UNKNOWN = "–";
export const MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR;
export const MEBIBYTE = 1 << 20;

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const PERCENT = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
/** @type {[string, number][]} */
const SPANS = [["d", DAY], ["h", HOUR], ["m", MINUTE], ["s", 1]];

/** @param {Count} value */
export const count = (value) => (value === null ? UNKNOWN : WHOLE.format(value));

/** @param {Count} value */
export const short = (value) => (value === null ? UNKNOWN : SHORT.format(value));

/** @param {Count} perSecond */
export const rate = (perSecond) => (perSecond === null ? UNKNOWN : `${short(perSecond)}/s`);

/** @param {Count} perSecond */
export const hourly = (perSecond) => (perSecond === null ? UNKNOWN : `${short(perSecond * HOUR)}/h`);

/** @param {Count} ratio from 0 to 1 */
export const percent = (ratio) => (ratio === null ? UNKNOWN : PERCENT.format(ratio));

/** @param {Time | null} time */
export const date = (time) => (time === null ? UNKNOWN : DATE.format(new Date(time)));

/** @param {number} number @param {string} noun */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} cpus */
export const cores = (cpus) => `${cpus} core${cpus === 1 ? "" : "s"}`;

/** @param {string | null} key such as duration_reached */
export const words = (key) => key?.replaceAll("_", " ") ?? UNKNOWN;

/** @param {Count} part @param {Count} whole */
export function share(part, whole) {
  return part === null || !whole ? UNKNOWN : `${Math.floor((100 * part) / whole)}%`;
}

/** @param {Count} bytes */
export function size(bytes) {
  if (bytes === null) return UNKNOWN;
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 100 ? 1 : 0))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/**
 * @param {Count} seconds
 * @param {number} units how many to give, from the largest
 */
export function duration(seconds, units = 2) {
  if (seconds === null) return UNKNOWN;
  let left = Math.max(Math.floor(seconds), 0);
  const parts = SPANS.filter(([, span]) => span <= left).slice(0, units).map(([unit, span]) => {
    const number = Math.floor(left / span);
    left %= span;
    return number ? `${number}${unit}` : "";
  });
  return parts.join(" ").trim() || "0s";
}

/**
 * Reads a duration as fuzzctl does.
 * @param {string} text
 * @returns {Count} seconds
 */
export function parseDuration(text) {
  const tight = text.replaceAll(" ", "");
  if (/^\d+$/.test(tight)) return Number(tight);
  const match = /^(?=.)(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/.exec(tight);
  return match && SPANS.reduce((sum, [, span], i) => sum + span * Number(match[i + 1] ?? 0), 0);
}

/**
 * Spells out what would hide or reorder the text around it.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x100 ? `\\x${hex(code, 2)}` : `\\u${hex(code, 4)}`;
  });
}

/** @param {number} number @param {number} digits */
const hex = (number, digits) => number.toString(16).padStart(digits, "0");

/**
 * @param {Uint8Array} bytes
 * @param {number} width bytes to a line
 */
export function hexdump(bytes, width) {
  const lines = [];
  for (let at = 0; at < bytes.length; at += width) {
    const row = [...bytes.subarray(at, at + width)];
    const text = String.fromCharCode(...row).replace(/[^ -~]/g, ".");
    lines.push(`${hex(at, 4)}  ${row.map((byte) => hex(byte, 2)).join(" ").padEnd(3 * width)} ${text}`);
  }
  return lines.join("\n");
}
