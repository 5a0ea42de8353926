// The requests about a target's coverage.

import { request, withQuery } from "./api.js";

/** @typedef {import("./api.js").Query} Query */

/** @param {string} target */
export function coverageOf(target) {
  const base = `targets/${target}/coverage`;
  /** @type {(path: string, signal: AbortSignal) => Promise<any>} */
  const json = async (path, signal) => (await request(base + path, { signal })).json();
  return {
    /** @type {(signal: AbortSignal) => Promise<TargetCoverage>} */
    summary: (signal) => json("", signal),
    /** @type {(signal: AbortSignal) => Promise<CoveragePoint[]>} */
    history: (signal) => json("/history", signal),
    /** @type {(query: Query, signal: AbortSignal) => Promise<Slice<CoveredFile>>} */
    files: (query, signal) => json(withQuery("/files", query), signal),
    /** @type {(query: Query, signal: AbortSignal) => Promise<Slice<CoveredFunction>>} */
    functions: (query, signal) => json(withQuery("/functions", query), signal),
    /** @type {(query: Query, signal: AbortSignal) => Promise<Slice<Blocker>>} */
    blockers: (query, signal) => json(withQuery("/blockers", query), signal),
    /** @param {Query} query @param {AbortSignal} signal */
    async allBlockers(query, signal) {
      /** @type {Blocker[]} */
      const all = [];
      for (;;) {
        const { count, rows } = await this.blockers({ ...query, offset: all.length }, signal);
        if (all.push(...rows) >= count) return all;
      }
    },
    /** @type {(query: Query, signal: AbortSignal) => Promise<Slice<UnreachedCode>>} */
    apart: (query, signal) => json(withQuery("/apart", query), signal),
    /** @type {(id: number, signal: AbortSignal) => Promise<LineEdges[]>} */
    lines: (id, signal) => json(`/files/${id}/lines`, signal),
    /** @type {(id: number, signal: AbortSignal) => Promise<string>} Bytes that are not UTF-8 become U+FFFD. */
    source: async (id, signal) => (await request(`${base}/files/${id}/source`, { signal })).text(),
    /** @param {string} sha256 */
    inputPath: (sha256) => `${base}/inputs/${encodeURIComponent(sha256)}`,
  };
}
