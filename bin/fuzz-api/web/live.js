// Keeps a page up to date through lost connections, and says so while it is not.

import { ApiError, hasStatus, messageOf, request } from "./api.js";
import { byId, h, patch } from "./dom.js";
import { readEvents } from "./events.js";

const RETRY_MS = 2000;
/** A stream says something every 5 s, so after this long the connection is dead. */
const SILENCE_MS = 20000;

/**
 * Why each task that is failing has failed.
 * @type {Map<object, unknown>}
 */
const troubles = new Map();
/**
 * When the oldest figures on the page were last right.
 * @type {Date | null}
 */
let staleSince = null;
let refreshes = 0;
/**
 * For the root of each page, its polls that have had no answer yet.
 * @type {WeakMap<Element, Set<object>>}
 */
const unanswered = new WeakMap();

/** Has everything on the page fetched again now. */
export function refresh() {
  refreshes++;
  dispatchEvent(new Event("refresh"));
}

/**
 * @param {object} task
 * @param {unknown} error null once it works
 * @param {Date | null} workedAt
 */
function report(task, error, workedAt = null) {
  if (error) troubles.set(task, error);
  else troubles.delete(task);
  staleSince = troubles.size > 0 ? staleSince ?? workedAt : null;

  const [first] = troubles.values();
  const lost = !(first instanceof ApiError) || first.status === 0;
  document.body.classList.toggle("stale", staleSince !== null);
  patch(byId("trouble"), troubles.size > 0 && h("p", {},
    h("b", {}, lost ? "Reconnecting… " : "Trying again… "), messageOf(first).replace(/\.?$/, ". "),
    staleSince && `What you see is from ${staleSince.toLocaleTimeString()}. `,
    lost && ["Campaigns go on without it. If this lasts, run ", h("code", {}, "systemctl status fuzzpipe-api"), " on the host."]));
}

/**
 * Waits that long, or until there is a reason to look again.
 * @param {Page} page
 * @param {number} milliseconds
 */
function rest(page, milliseconds) {
  const waiting = new AbortController();
  const timer = Number.isFinite(milliseconds) ? setTimeout(() => waiting.abort(), milliseconds) : undefined;
  const wake = /** @type {const} */ ([() => waiting.abort(), { signal: waiting.signal }]);
  page.signal.addEventListener("abort", ...wake);
  document.addEventListener("visibilitychange", ...wake);
  for (const type of ["refresh", "online"]) addEventListener(type, ...wake);
  return new Promise((resolve) => waiting.signal.addEventListener("abort", () => resolve(clearTimeout(timer))));
}

/**
 * Runs work until it returns true or the user leaves. A hidden tab does nothing, since a browser allows
 * all its tabs together only six connections to a host.
 * @param {Page} page
 * @param {number} milliseconds between runs
 * @param {(signal: AbortSignal, alive: () => void) => Promise<boolean | void>} work
 */
async function repeat(page, milliseconds, work) {
  /** @type {Date | null} */
  let workedAt = null;
  while (!page.signal.aborted) {
    if (document.hidden) {
      await rest(page, Infinity);
      continue;
    }
    const run = new AbortController();
    const stop = /** @type {const} */ ([() => run.abort(), { signal: run.signal }]);
    page.signal.addEventListener("abort", ...stop);
    document.addEventListener("visibilitychange", ...stop);
    let silent = false;
    const arm = () => setTimeout(() => ((silent = true), run.abort()), SILENCE_MS);
    let watchdog = arm();
    const alive = () => {
      clearTimeout(watchdog);
      watchdog = arm();
      workedAt = new Date();
      report(work, null);
    };

    const seen = refreshes;
    let failed = false;
    try {
      const finished = await work(run.signal, alive);
      alive();
      if (finished) return;
    } catch (error) {
      failed = true;
      if (error instanceof ApiError && hasStatus(error, 400, 404, 422)) page.fail(error);
      else if (silent) report(work, new ApiError(0, "fuzz-api does not answer."), workedAt);
      else if (!run.signal.aborted && !hasStatus(error, 401)) report(work, error, workedAt);
    } finally {
      clearTimeout(watchdog);
      run.abort();
    }
    if (seen === refreshes && !page.signal.aborted) await rest(page, failed ? RETRY_MS : milliseconds);
  }
  report(work, null);
}

/**
 * Once each of a page's polls has had its first answer, the window gets the event "filled".
 * @param {Page} page
 * @param {number} seconds
 * @param {(signal: AbortSignal) => Promise<void>} work
 */
export function poll(page, seconds, work) {
  const waiting = unanswered.get(page.root) ?? new Set();
  unanswered.set(page.root, waiting.add(work));
  void repeat(page, seconds * 1000, async (signal) => {
    await work(signal);
    if (waiting.delete(work) && waiting.size === 0 && !page.signal.aborted) dispatchEvent(new Event("filled"));
  });
}

/**
 * Hands over a stream's events up to its event "end", and after a break goes on from the last.
 * @param {Page} page
 * @param {string} path
 * @param {(events: import("./events.js").ServerEvent[]) => void} receive
 */
export function follow(page, path, receive) {
  /** @type {Record<string, string>} */
  const headers = {};
  void repeat(page, RETRY_MS, async (signal, alive) => {
    const { body } = await request(path, { headers, signal });
    alive();
    const broken = new ApiError(0, "The connection to fuzz-api broke.");
    if (!body) throw broken;
    const stream = readEvents(body);
    for (;;) {
      const { value: events } = await stream.next().catch(() => ({ value: null }));
      if (!events) throw broken;
      alive();
      receive(events);
      for (const { type, id } of events) {
        if (type === "end") return true;
        if (id !== null) headers["Last-Event-ID"] = id;
      }
    }
  });
}
