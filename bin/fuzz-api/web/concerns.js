// What is broken or stuck. The thresholds are those of the alerts, in fuzzpipe-metrics(7).

import { secondsSince } from "./clock.js";
import { HOUR, MINUTE, duration, words } from "./format.js";

/** @param {Campaign} campaign */
export const isLive = ({ state }) => state !== "completed" && state !== "failed";

/**
 * Whether its engine has only just ended, in the ordinary course of things, and is about to be back.
 * @param {Campaign} campaign
 */
function isBetweenAttempts({ words, keep_going, detail, changed_at }) {
  const isExpected = words.state === "restarting" || (words.state === "crashed" && keep_going && /^finding\b/.test(detail ?? ""));
  return isExpected && secondsSince(changed_at) <= MINUTE;
}

/**
 * The state to show. One that keeps going may crash every few seconds, and is running for all that.
 * @param {Campaign} campaign
 * @returns {StateWord}
 */
export const stateOf = (campaign) => (isBetweenAttempts(campaign) ? "running" : campaign.words.state);

/**
 * Why it waits or has ended, with an artifact's name cut short.
 * @param {Campaign} campaign
 */
export function noteOf(campaign) {
  const { words: { note }, detail, exit_reason } = campaign;
  const lasting = detail && isBetweenAttempts(campaign) ? note.replace(detail, "").replace(/^; /, "") : note;
  const brief = lasting.replace(/finding: (\w+-[0-9a-f]{8})[0-9a-f]{32}$/, "$1…");
  // After a crash, the detail starts with the reason why the attempt ended.
  const reasons = [exit_reason, /^[a-z_]+(?=:|$)/.exec(detail ?? "")?.[0]];
  return reasons.reduce((/** @type {string} */ text, reason) => (reason ? text.replace(reason, words(reason)) : text), brief);
}

/** @type {(what: string, remedy: string) => Concern} */
const broken = (what, remedy) => ({ level: "broken", what, remedy });
/** @type {(what: string, remedy: string) => Concern} */
const stuck = (what, remedy) => ({ level: "stuck", what, remedy });

/**
 * @param {Campaign} campaign
 * @returns {Concern | null} the gravest
 */
export function concernOf(campaign) {
  const inState = secondsSince(campaign.changed_at);
  if (campaign.module_problem && campaign.state !== "failed")
    return broken(campaign.module_problem, "Look in the log for a module that has failed to load its library.");
  return concernOfState(campaign, inState) ?? (isLive(campaign) ? concernOfTarget(campaign) : null);
}

/**
 * These hold whether it runs or waits.
 * @param {Campaign} campaign
 */
function concernOfTarget({ yield_trend, yield_reason, variant_problem }) {
  if (yield_trend === "dying") return stuck(yield_reason ?? "dying", "It gets only the least share until that bug is fixed.");
  return variant_problem ? stuck(variant_problem, "The other variants go on. Mend that one, or build it again.") : null;
}

/**
 * With a small share it may wait for days, so it is overdue only once the share has come to an hour.
 * @param {Campaign} campaign
 * @param {number} waited seconds
 */
const isStarved = ({ cpu_share }, waited) => waited >= 12 * HOUR && (!cpu_share || waited * cpu_share >= HOUR);

/**
 * @param {Campaign} campaign
 * @param {number} inState seconds
 */
function concernOfState(campaign, inState) {
  switch (isBetweenAttempts(campaign) ? "running" : campaign.state) {
    case "failed":
      return broken(noteOf(campaign), campaign.crash_count > 0
        ? "Fix its bug, or start it again with “Keep going”."
        : "Mend the cause, which the log may show, and start it again.");
    case "crashed":
      return broken(noteOf(campaign) || "the engine crashed", "The findings or the log show why.");
    case "restarting":
      return inState > MINUTE ? broken("its engine has not come back", "The log, or the journal of its unit, shows why.") : null;
    case "queued":
      return isStarved(campaign, inState)
        ? stuck(`queued for ${duration(inState, 1)}`, "Give the others a slice, or this one a higher priority.")
        : null;
    case "running":
      return concernWhileRunning(campaign, inState);
    default:
      return null;
  }
}

/**
 * @param {Campaign} campaign
 * @param {number} inState seconds
 */
function concernWhileRunning(campaign, inState) {
  const { last_status_at, last_find_at, exec_per_second, memory_bytes, run_seconds } = campaign;

  if (campaign.unsaved_reports > 0)
    return stuck("reports printed, no input kept", "Set halt_on_error=1 in the sanitizer's options. The log has the reports.");
  const silence = Math.min(last_status_at ? secondsSince(last_status_at) : Infinity, inState);
  if (silence > 20 * MINUTE)
    return stuck(`silent for ${duration(silence, 1)}`, "Check its fuzzlog@ unit, and the setting report-every.");
  // The variant that runs just now may be its slowest.
  const mean = campaign.coverage_variant ? campaign.mean_exec_per_second ?? 0 : 0;
  if (exec_per_second !== null && Math.max(exec_per_second, mean) < 100 && run_seconds > 5 * MINUTE)
    return stuck("under 100 executions a second", "Look for large or slow inputs in the corpus, and profile the target.");
  if (memory_bytes !== null && memory_bytes > 0.9 * (campaign.rss_limit_bytes ?? campaign.memory_limit_bytes))
    return stuck("near its memory limit", "Look for a leak, or give it more memory.");
  // The policy yield deals with a plateau by itself.
  if (campaign.yield_trend === null && last_find_at && secondsSince(last_find_at) > 2 * HOUR && run_seconds > HOUR)
    return stuck(`no find for ${duration(secondsSince(last_find_at), 1)}`, "Add seeds or a dictionary, or lower its priority.");
  return null;
}
