// Where a page opens: where it was left after Back, where it stood after paging, and otherwise at its top.
// The browser cannot see to that, since a page is empty until its figures have come.

import { byId } from "./dom.js";

/** More than the entries that a browser keeps in a tab's history. */
const PLACES_KEPT = 100;

/**
 * How far each entry of the history was scrolled when the user left it.
 * @type {Map<number, number>}
 */
const places = new Map();

/** The entry of the history that is shown. It is given a name at its first visit. */
function enter() {
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  return { name: /** @type {number} */ (history.state), path: location.hash.split("?")[0] };
}

history.scrollRestoration = "manual";
let entry = enter();

/** Whether the page that is shown has been put back where the user left it. */
export const isRevisit = () => places.has(entry.name);

/**
 * For a change of address.
 * @param {() => AbortSignal} show replaces the page, and returns the new one's signal
 */
export function turnPage(show) {
  const left = entry, { style } = byId("page");
  places.set(left.name, scrollY);
  for (const name of [...places.keys()].slice(0, -PLACES_KEPT)) places.delete(name);
  entry = enter();

  const isPaging = !places.has(entry.name) && entry.path === left.path;
  const top = places.get(entry.name) ?? (isPaging ? scrollY : 0);
  const signal = show();
  // Until the page has filled, it is held open that far.
  Object.assign(style, top > 0 ? { minHeight: `${top + innerHeight}px`, overflowAnchor: "none" } : { minHeight: "", overflowAnchor: "" });
  scrollTo(0, top);
  addEventListener("filled", () => {
    style.minHeight = style.overflowAnchor = "";
    // The last page of a list may end above the window.
    const list = isPaging && document.querySelector(".pager")?.parentElement;
    if (list && list.getBoundingClientRect().bottom < 0) list.scrollIntoView();
  }, { once: true, signal });
}
