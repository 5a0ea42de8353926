// Ages are by the host's clock, since the browser's may be wrong.

let offset = 0;

/** @param {string | null} header an answer's Date, which is cut to the second and has travelled */
export function setClock(header) {
  const seen = Date.parse(header ?? "") - Date.now();
  if (Math.abs(seen - offset) > 5000) offset = seen;
}

/** @param {Time} time */
export const secondsSince = (time) => (Date.now() + offset - Date.parse(time)) / 1000;
