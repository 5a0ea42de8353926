// Keeps the row at which the user aims in its place, so that a click lands on what they saw.

/** How long a pointer that rests, or a finger that has lifted, still counts as aiming. */
const AIM_MS = 30000;
/** Nobody has read a row this soon after it moved. */
const READING_MS = 500;

/**
 * The last sign of the pointer; null once the keyboard has taken over.
 * @type {{ at: number, byTouch: boolean } | null}
 */
let aim = null;
/**
 * When each row last took another place in its table.
 * @type {WeakMap<Element, number>}
 */
const movedAt = new WeakMap();

/**
 * Whether its rows must keep their places for now. A finger cannot be seen until it lands, so it holds them all.
 * @param {Element} body of a table
 */
export function isHeld(body) {
  if (!aim) return false;
  const isRecent = performance.now() - aim.at < AIM_MS;
  return aim.byTouch ? isRecent : body.matches(":hover") && (isRecent || body.querySelector("button:hover") !== null);
}

/** @param {Element} row */
export function noteMove(row) {
  if (aim) movedAt.set(row, performance.now());
}

/**
 * Makes a change, and scrolls by as much as that has pushed the row under the pointer.
 * @param {() => void} change
 */
export function keepingAim(change) {
  const row = document.querySelector("tbody tr:hover"), { style } = document.body;
  if (!row?.parentElement || !isHeld(row.parentElement)) {
    style.paddingTop = style.minHeight = "";
    return change();
  }
  // The bottom, since that is where a card has its buttons.
  const { bottom } = row.getBoundingClientRect();
  change();
  const shift = row.isConnected ? Math.round(row.getBoundingClientRect().bottom - bottom) : 0;
  if (shift === 0) return;

  // Where the page cannot scroll that far, it is given the room.
  const top = scrollY + shift;
  if (top < 0) style.paddingTop = `${(parseFloat(style.paddingTop) || 0) - top}px`;
  else style.minHeight = `${top + innerHeight}px`;
  scrollTo(scrollX, top);
}

/** @param {PointerEvent} event */
const notice = ({ pointerType }) => (aim = { at: performance.now(), byTouch: pointerType === "touch" });
addEventListener("pointermove", notice);
addEventListener("pointerdown", notice);

// Whoever types, or clicks a column's heading, may be asking for another order.
for (const type of ["keydown", "input"]) addEventListener(type, () => (aim = null), { capture: true });
addEventListener("click", ({ target }) => target instanceof Element && target.closest("thead") && (aim = null), { capture: true });

// A row may still move while the pointer is on its way to the table. A click by the keyboard has no detail.
addEventListener("click", (event) => {
  const row = event.detail > 0 && event.target instanceof Element && event.target.closest("button")?.closest("tr");
  if (row && performance.now() - (movedAt.get(row) ?? -Infinity) < READING_MS) event.stopPropagation();
}, { capture: true });
