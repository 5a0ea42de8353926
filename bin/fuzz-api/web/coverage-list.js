// A long list of a coverage report, which the host searches, sorts and cuts into pages.

import { messageOf, withQuery } from "./api.js";
import { h, patch } from "./dom.js";
import { count } from "./format.js";
import { button, callout, empty, quiet, section, table } from "./widgets.js";

/** A search waits this long for the next key, since the host may have to read 100,000 rows for it. */
const TYPING_MS = 250;

/**
 * @template Row
 * @typedef {object} ListKind
 * @property {string} name stands before its parameters in the page's address
 * @property {string} title
 * @property {number} size rows on a page
 * @property {(Column<Row> & { sort?: string, descending?: boolean })[]} columns sort is the API's word for its order
 * @property {(query: import("./api.js").Query, signal: AbortSignal) => Promise<Slice<Row>>} load
 * @property {string} [sort] the first order; a list without one is neither sorted nor searched
 */

/**
 * What the user chooses is kept in the address, without leaving the page, so that the focus stays and Back
 * comes to the same rows.
 * @template Row
 * @param {Page} page
 * @param {ListKind<Row>} kind
 */
export function coverageList(page, kind) {
  const [intro, body] = [h("div"), h("div")];
  const search = h("input", { type: "search", placeholder: "Search", "aria-label": `Search the ${kind.name}`, value: chosen("search") });
  const element = section(kind.title, kind.sort ? search : null, intro, body);
  let loading = new AbortController(), typing = 0;
  page.signal.addEventListener("abort", () => {
    loading.abort();
    clearTimeout(typing);
  });

  /** @param {string} key */
  function chosen(key) {
    return page.query.get(`${kind.name}.${key}`);
  }

  /** @param {Record<string, string | number | null>} changes */
  function choose(changes) {
    for (const [key, value] of Object.entries({ offset: null, ...changes }))
      if (value) page.query.set(`${kind.name}.${key}`, String(value));
      else page.query.delete(`${kind.name}.${key}`);
    history.replaceState(history.state, "", withQuery(location.hash.replace(/\?.*/, ""), Object.fromEntries(page.query)));
    load().catch((error) => patch(body, callout("broken", messageOf(error), button("Try again", () => choose(changes)))));
  }

  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => choose({ search: search.value.trim() }), TYPING_MS);
  };

  /** @param {ListKind<Row>["columns"][0]} column @returns {Column<Row>} */
  function sortable(column) {
    if (!column.sort) return column;
    const current = column.sort === (chosen("sort") ?? kind.sort), reversed = chosen("reverse") === "true";
    return {
      ...column,
      sorted: !current ? undefined : Boolean(column.descending) === reversed ? "ascending" : "descending",
      heading: button(column.title, () => choose({ sort: column.sort ?? null, reverse: current && !reversed ? "true" : null }),
        { "aria-label": `Sort the ${kind.name} by ${column.title.toLowerCase()}` }),
    };
  }

  /** @param {number} offset @param {Slice<Row>} slice */
  function pages(offset, { count: total, rows }) {
    /** @type {(text: string, label: string, to: number) => Child} */
    const turn = (text, label, to) => button(text, () => {
      choose({ offset: to });
      if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
    }, { "data-key": label, "aria-label": `${label} page of ${kind.name}` });
    return total > kind.size && h("nav", { class: "turns", "aria-label": `Pages of ${kind.name}` },
      quiet(`${count(offset + 1)}–${count(offset + rows.length)} of ${count(total)}`),
      offset > 0 && turn("← Previous", "Previous", Math.max(offset - kind.size, 0)),
      offset + rows.length < total && turn("Next →", "Next", offset + kind.size));
  }

  /**
   * A later call takes over from one that is under way.
   * @param {number} offset
   * @returns {Promise<void>}
   */
  async function load(offset = Number(chosen("offset"))) {
    loading.abort();
    const { signal } = (loading = new AbortController());
    try {
      const query = { search: chosen("search"), sort: chosen("sort") ?? kind.sort ?? null, reverse: chosen("reverse"), offset, limit: kind.size };
      const slice = await kind.load(query, signal);
      // The list has become shorter.
      if (slice.rows.length === 0 && offset > 0) return await load(0);
      element.hidden = slice.count === 0 && !chosen("search");
      const rows = table(kind.columns.map(sortable), slice.rows, (row) => slice.rows.indexOf(row), kind.sort ? "cards sortable" : "cards");
      // Other rows get a body of their own, since one that the user aims at keeps the rows that have gone.
      rows.tBodies[0]?.setAttribute("data-key", JSON.stringify([query, slice.count]));
      patch(body,
        slice.count > 0 ? rows : empty(`None has “${query.search ?? ""}” in its name or path. Clear the search to see them all.`),
        pages(offset, slice));
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  return {
    element,
    /** @param {Children[]} explanation */
    show(...explanation) {
      patch(intro, explanation.length > 0 && h("p", { class: "quiet" }, ...explanation));
      return load();
    },
  };
}
