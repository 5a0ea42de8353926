// Requests to fuzz-api, and the token. Paths are relative, so that a proxy may put us under a prefix.

import { setClock } from "./clock.js";

const TOKEN_KEY = `fuzzpipe-token:${location.pathname}`;

/** What fuzz-api has refused; with status 0, it could not be reached. */
export class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {number[]} statuses */
export const hasStatus = (error, ...statuses) => error instanceof ApiError && statuses.includes(error.status);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @template T
 * @param {() => T} use throws where the browser allows no storage
 */
function tryStorage(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

const storedToken = () => tryStorage(() => sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY));
let token = storedToken();

// Another tab has remembered or forgotten it.
addEventListener("storage", ({ key }) => {
  if (key !== TOKEN_KEY) return;
  token = storedToken();
  dispatchEvent(new Event("token"));
});

export const signedIn = () => token !== null;

/**
 * @param {string | null} value
 * @param {boolean} lasting whether it outlives the tab
 */
export function setToken(value, lasting = false) {
  token = value;
  tryStorage(() => {
    for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN_KEY);
    if (value !== null) (lasting ? localStorage : sessionStorage).setItem(TOKEN_KEY, value);
  });
  dispatchEvent(new Event("token"));
}

/** @typedef {{ method?: string, body?: object, headers?: Record<string, string>, signal?: AbortSignal }} Options */

/**
 * @param {string} path
 * @param {Options} options
 * @returns {Promise<Response>} a successful one
 */
export async function request(path, { method, body, headers, signal } = {}) {
  const authorization = headers?.Authorization ?? (token && `Bearer ${token}`);
  const response = await fetch(path, {
    method,
    signal,
    cache: "no-store",
    body: body && JSON.stringify(body),
    headers: {
      ...headers,
      ...(authorization && { Authorization: authorization }),
      ...(body && { "Content-Type": "application/json" }),
    },
  }).catch(() => {
    throw new ApiError(0, "fuzz-api does not answer.");
  });
  setClock(response.headers.get("Date"));
  if (response.ok) return response;

  if (response.status === 401 && authorization === `Bearer ${token}`) setToken(null);
  const answer = await response.json().catch(() => null);
  // Without a detail it comes from a proxy, whose 404 says nothing of the campaign.
  throw typeof answer?.detail === "string"
    ? new ApiError(response.status, answer.detail)
    : new ApiError(0, `fuzz-api does not answer: HTTP ${response.status} came in its place.`);
}

/** @param {string} path @param {Options} [options] */
const json = async (path, options) => (await request(path, options)).json();

/** @typedef {Record<string, string | number | null>} Query */

/**
 * @param {string} path
 * @param {Query} query of which the nulls are left out
 */
export function withQuery(path, query) {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value === null ? [] : [[name, String(value)]]));
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** @typedef {number | string} Id */

export const api = {
  /** @type {(signal: AbortSignal) => Promise<Overview>} */
  overview: (signal) => json("dashboard/targets", { signal }),
  /** @type {(signal: AbortSignal) => Promise<Resources>} */
  resources: (signal) => json("dashboard/resources", { signal }),
  /** @type {(signal: AbortSignal) => Promise<{ new_bugs: number, untriaged_crashes: number }>} */
  summary: (signal) => json("dashboard/summary", { signal }),
  /** @type {(signal: AbortSignal) => Promise<Schedule[]>} */
  schedules: (signal) => json("schedules", { signal }),
  /** @type {(query: Query, signal: AbortSignal) => Promise<Alert[]>} */
  alerts: (query, signal) => json(withQuery("api/alerts", query), { signal }),
  /** @type {(name: string, signal?: AbortSignal) => Promise<Target>} */
  target: (name, signal) => json(`targets/${name}`, { signal })
    .catch((error) => Promise.reject(hasStatus(error, 404) ? new ApiError(404, `There is no target “${name}”.`) : error)),
  /** @type {(query: Query, signal: AbortSignal) => Promise<Campaign[]>} */
  campaigns: (query, signal) => json(withQuery("campaigns", query), { signal }),
  /** @type {(id: Id, signal: AbortSignal) => Promise<Sample[]>} */
  series: (id, signal) => json(`campaigns/${id}/series`, { signal }),
  /** @type {(id: Id, signal: AbortSignal) => Promise<Attempt[]>} */
  attempts: (id, signal) => json(`campaigns/${id}/attempts`, { signal }),
  /** @type {(id: Id, query: Query, signal: AbortSignal) => Promise<Crash[]>} */
  crashes: (id, query, signal) => json(withQuery(`campaigns/${id}/crashes`, query), { signal }),
  /** @type {(id: Id, tail: number) => Promise<{ logs: string[] }>} */
  logs: (id, tail) => json(withQuery(`campaigns/${id}/logs`, { tail })),
  /** @type {(id: Id, other: Id, signal: AbortSignal) => Promise<Comparison>} */
  compare: (id, other, signal) => json(`campaigns/${id}/compare/${other}`, { signal }),
  /** @type {(query: Query, signal: AbortSignal) => Promise<Bug[]>} */
  bugs: (query, signal) => json(withQuery("bugs", query), { signal }),
  /** @type {(id: Id, signal: AbortSignal) => Promise<Bug>} */
  bug: (id, signal) => json(`bugs/${id}`, { signal }),
  /** @type {(id: Id, signal: AbortSignal) => Promise<BugReport>} */
  bugReport: (id, signal) => json(`bugs/${id}/report`, { signal }),

  /** @type {(body: object) => Promise<Campaign>} */
  start: (body) => json("campaigns", { method: "POST", body }),
  /** @type {(body: object) => Promise<{ campaigns: Campaign[], skipped: unknown[] }>} */
  startAll: (body) => json("api/ci-hook", { method: "POST", body: { ...body, trigger: "from the dashboard" } }),
  /** @type {(id: Id) => Promise<Campaign>} */
  stop: (id) => json(`campaigns/${id}`, { method: "DELETE" }),
  /** @type {(id: Id, verb: "pause" | "resume") => Promise<Campaign>} */
  steer: (id, verb) => json(`campaigns/${id}/${verb}`, { method: "POST" }),
  /** @type {(id: Id, body: { status: BugStatus, url?: string }) => Promise<Bug>} */
  markBug: (id, body) => json(`bugs/${id}`, { method: "PATCH", body }),
  /** @type {(candidate: string) => Promise<unknown>} */
  checkToken: (candidate) => json("api/token", { headers: { Authorization: `Bearer ${candidate}` } }),
};
