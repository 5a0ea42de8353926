// The pieces that several pages show.

import { withQuery } from "./api.js";
import { secondsSince } from "./clock.js";
import { stateOf } from "./concerns.js";
import { h, svg } from "./dom.js";
import { MINUTE, UNKNOWN, count, date, duration, rate } from "./format.js";

/** @param {string} name */
export const targetLink = (name) => h("a", { href: `#/targets/${name}` }, name);

/** @param {number} id */
export const campaignLink = (id) => h("a", { href: `#/campaigns/${id}`, "aria-label": `Campaign ${id}` }, `#${id}`);

/**
 * The second click of a double click, which may land on what the first has put there.
 * @param {Event} event
 */
export const isRepeat = (event) => event instanceof MouseEvent && event.detail > 1;

/**
 * A double click counts as one.
 * @param {string} text
 * @param {(event: Event) => unknown} work
 * @param {Attributes} more
 */
export const button = (text, work, more = {}) =>
  h("button", { type: "button", onclick: (event) => void (isRepeat(event) || work(event)), ...more }, text);

/** @param {StateWord | BugStatus | "idle"} state */
export const badge = (state) => h("span", { class: `badge ${state}` }, state);

/** @param {Children[]} children */
export const quiet = (...children) => h("span", { class: "quiet" }, ...children);

/** @param {string} text */
export const code = (text) => h("code", {}, text);

/**
 * Says why there is nothing, and what to do.
 * @param {Children[]} children
 */
export const empty = (...children) => h("p", { class: "empty" }, ...children);

/** @param {string} level @param {string} what @param {Children[]} remedy */
export const callout = (level, what, ...remedy) =>
  h("p", { class: `callout ${level}` }, h("b", {}, what.replace(/\.?$/, ". ")), ...remedy);

/** @param {Concern} concern */
export const advice = ({ level, what, remedy }) => callout(level, what.charAt(0).toUpperCase() + what.slice(1), remedy);

/** @param {Child[]} items @param {string} separator */
export const joined = (items, separator) => items.filter(Boolean).flatMap((item, i) => (i ? [separator, item] : [item]));

/** @param {Time | null} time */
export function ago(time) {
  if (time === null) return UNKNOWN;
  return h("time", { datetime: time, title: date(time) }, `${duration(secondsSince(time), 1)} ago`);
}

/**
 * The head of a page, which also names the tab.
 * @param {string} title
 * @param {Children} facts
 * @param {Children} actions
 */
export function heading(title, facts = null, actions = null) {
  const h1 = h("h1", {}, title);
  document.title = `${h1.textContent} · fuzzpipe`;
  return h("header", { class: "heading" },
    h("div", {}, h1, facts && h("p", { class: "facts" }, facts)), h("div", { class: "actions" }, actions));
}

/** @param {string} title @param {Children} aside @param {Children[]} body */
export function section(title, aside, ...body) {
  return h("section", { "aria-label": title, "data-key": title },
    h("header", {}, h("h2", {}, title), aside && h("div", { class: "actions" }, aside)), ...body);
}

/**
 * @param {string} style
 * @param {([string, Children, Children?] | false)[]} entries a name, a value and a remark
 */
export function terms(style, entries) {
  return h("dl", { class: style }, entries.map((entry) =>
    entry && h("div", { "data-key": entry[0] }, h("dt", {}, entry[0]), h("dd", {}, entry[1], entry[2] && h("small", {}, entry[2])))));
}

/**
 * The first column names the row. On a narrow screen, each row becomes a card.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => string | number} key
 * @param {string} style
 */
export function table(columns, rows, key, style = "cards") {
  const head = columns.map(({ title, heading, style, sorted }) =>
    h("th", { scope: "col", class: style, "aria-sort": sorted }, heading ?? title));
  const body = rows.map((row) => h("tr", { "data-key": key(row) }, columns.map(({ title, cell, style }, i) =>
    h(i ? "td" : "th", { scope: !i && "row", class: style, "data-label": title }, cell(row)))));
  return h("table", { class: style }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/**
 * Links that each set a parameter.
 * @param {Page} page
 * @param {string} path
 * @param {string} name
 * @param {string[]} values
 * @param {Record<string, string>} labels for those that need other words
 */
export function filters(page, path, name, values, labels = {}) {
  return h("nav", { class: "filters", "aria-label": `Filter by ${name}` }, [null, ...values].map((value) =>
    h("a", {
      href: withQuery(path, { ...Object.fromEntries(page.query), [name]: value, before: null }),
      "aria-current": page.query.get(name) === value && "true",
    }, value === null ? "all" : labels[value] ?? value)));
}

export const PAGE_SIZE = 25;

/**
 * Asks for one more than is shown, which tells whether there are older ones.
 * @param {Page} page
 */
export const paging = (page) => ({ limit: PAGE_SIZE + 1, before: page.query.get("before") });

/**
 * @param {Page} page
 * @param {{ id: number }[]} rows as paging() asked for them
 * @param {[string, string]} labels of the links to the first page and to the next
 */
export function pager(page, rows, [first, next] = ["← Newest", "Older →"]) {
  const last = rows.length > PAGE_SIZE && rows[PAGE_SIZE - 1];
  /** @type {(text: string, before: Count) => Child} */
  const link = (text, before) =>
    h("a", { href: withQuery(location.hash.replace(/\?.*/, ""), { ...Object.fromEntries(page.query), before }) }, text);
  return (last || page.query.has("before")) && h("nav", { class: "pager", "aria-label": "Pages" },
    page.query.has("before") && link(first, null), last && link(next, last.id));
}

/**
 * The recent rate while it runs, and otherwise the mean.
 * @param {Campaign} campaign
 */
export function speedOf(campaign) {
  const { exec_per_second, mean_exec_per_second, last_status_at } = campaign;
  if (stateOf(campaign) !== "running" || exec_per_second === null)
    return { value: mean_exec_per_second, remark: mean_exec_per_second === null ? null : "mean" };
  return { value: exec_per_second, remark: last_status_at && secondsSince(last_status_at) > MINUTE ? ago(last_status_at) : null };
}

/** @param {Campaign} campaign */
export function speed(campaign) {
  const { value, remark } = speedOf(campaign);
  return [remark && h("small", { class: "remark" }, remark, " "), rate(value)];
}

/** @param {Trend} trend */
export function sparkline(trend) {
  const [first] = trend, last = trend.at(-1);
  if (!first || !last || first === last) return h("span", { class: "trend" });

  const edges = trend.map(([, y]) => y), low = Math.min(...edges), high = Math.max(...edges);
  const steps = trend.map(([x, y], i) => {
    const across = (1 + (70 * (x - first[0])) / (last[0] - first[0] || 1)).toFixed(1);
    const down = (high > low ? 17 - (16 * (y - low)) / (high - low) : 9).toFixed(1);
    return i ? `H${across}V${down}` : `M${across} ${down}`;
  });
  const label = `From ${count(first[1])} to ${count(last[1])} edges in ${duration(last[0] - first[0])}`;
  return svg("svg", { class: "trend", viewBox: "0 0 72 18", preserveAspectRatio: "none", role: "img" }, svg("title", {}, label), svg("path", { d: steps.join("") }));
}
