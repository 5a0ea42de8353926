// Builds and updates elements. No string is ever parsed as HTML, and the content security policy sees to that.

import { printable } from "./format.js";
import { isHeld, keepingAim, noteMove } from "./pointer.js";

const FOCUSABLE = "button, a[href], input";

/** @param {Children[]} children @returns {Node[]} */
function nodes(children) {
  return children.flat().flatMap((child) => {
    if (child instanceof Node) return [child];
    return child || child === 0 ? [document.createTextNode(printable(String(child)))] : [];
  });
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Children[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0) element.setAttribute(name, printable(String(value)));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Children[]} children
 */
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {Children[]} children */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id of an element of index.html */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Node} node */
const identity = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;

/**
 * @param {Node} old
 * @param {Node} fresh of the same identity
 */
function update(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames())
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (old instanceof HTMLElement && fresh instanceof HTMLElement) [old.onclick, old.onchange] = [fresh.onclick, fresh.onchange];
  if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement) old.checked = fresh.checked;
  updateChildren(old, [...fresh.childNodes]);
}

/** @param {Element} parent @param {Node[]} wanted */
function updateChildren(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of parent.childNodes) spare.set(identity(node), [...(spare.get(identity(node)) ?? []), node]);

  const kept = wanted.map((fresh) => {
    const old = spare.get(identity(fresh))?.shift();
    if (old) update(old, fresh);
    return old ?? fresh;
  });
  const gone = [...spare.values()].flat();
  if (parent instanceof HTMLTableSectionElement && isHeld(parent)) {
    // Every row keeps its place, and new ones wait at the end.
    for (const row of gone) if (row instanceof Element) row.classList.add("gone");
    parent.append(...kept.filter((row) => row.parentNode !== parent));
    return;
  }
  if (parent instanceof HTMLTableSectionElement)
    for (const [place, row] of kept.entries()) if (row instanceof Element && row !== parent.rows[place]) noteMove(row);
  for (const node of gone) node.remove();

  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Gives parent these children while changing as little as it can, so that the focus, a selection and a
 * scroll position outlive a refresh, and the row under the pointer stays there.
 * Siblings that may move tell themselves apart by data-key.
 * @param {Element} parent
 * @param {Children[]} children
 */
export function patch(parent, ...children) {
  const focused = document.activeElement;
  const around = [];
  for (let element = focused; element && parent.contains(element); element = element.parentElement) around.push(element);

  keepingAim(() => updateChildren(parent, nodes(children)));

  // It was moved, or has gone: then the nearest control takes over.
  if (around.length > 0 && document.activeElement !== focused) {
    const heir = focused?.isConnected ? focused
      : around.find((element) => element.isConnected && element.querySelector(FOCUSABLE))?.querySelector(FOCUSABLE);
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }
}
