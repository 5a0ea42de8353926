// The forms that start campaigns.

import { api, hasStatus } from "./api.js";
import { act, ask, authorised, field, notify } from "./dialogs.js";
import { h } from "./dom.js";
import { DAY, MEBIBYTE, count, duration, parseDuration, plural } from "./format.js";
import { button } from "./widgets.js";

/** cpu_quota counts microseconds in each 100 ms. */
export const QUOTA_PER_CORE = 100000;

const CANCELLING = "Cancelling… Keep this tab open until that is done.";

// The most that fuzz-api takes.
const LONGEST_DAYS = 3660, MOST_CORES = 21474, MOST_MEBIBYTES = 2 ** 31 - 1;

/**
 * @param {string} label of its field
 * @param {string | undefined} text
 * @param {number} least seconds
 */
function readDuration(label, text, least = 1) {
  if (!text) return null;
  const seconds = parseDuration(text);
  if (seconds === null) throw new Error(`“${text}” is no duration. Write it like 90m, 12h or 2d.`);
  if (seconds < least || seconds > LONGEST_DAYS * DAY)
    throw new Error(`“${label}” must be from ${least}s to ${LONGEST_DAYS}d. Leave it empty for the target's own setting.`);
  return seconds;
}

/** @param {string} label of its field @param {string} text */
function readVariable(label, text) {
  if (!/^[\w.,:=+-]{0,1024}$/.test(text) || text.includes(".."))
    throw new Error(`“${label}” takes up to 1,024 letters, digits and _.,:=+- with no spaces, and no two dots in a row.`);
  return text;
}

/** @param {Target} target */
const variablesOf = (target) => Object.keys(target.env_overrides).filter((variable) => variable !== "MODULES");

/**
 * What is empty, or the same as the target's setting, is left to the configuration.
 * @param {Target} target
 * @param {Record<string, string>} values
 */
function startRequest(target, values) {
  /** @type {(name: string, scale?: number) => Count} */
  const number = (name, scale = 1) => (values[name] ? Math.round(Number(values[name]) * scale) : null);
  /** @type {<T>(value: T, own: T) => T | null} */
  const unless = (value, own) => (value === own ? null : value);
  return {
    target_name: target.name,
    max_duration_seconds: unless(readDuration("Run for", values.duration), target.duration_seconds),
    slice_seconds: unless(readDuration("Slice", values.slice, 0), target.slice_seconds),
    cpu_quota: unless(number("cpus", QUOTA_PER_CORE), Math.round(target.cpus * QUOTA_PER_CORE)),
    memory_mb: unless(number("memory"), Math.round(target.memory_bytes / MEBIBYTE)),
    priority: unless(number("priority"), target.priority),
    max_retries: unless(number("retries"), target.retries),
    keep_going: unless(Boolean(values.keep_going), target.keep_going),
    modules: unless(readVariable("Modules", values.modules ?? "") || null, target.modules),
    env_overrides: Object.fromEntries(
      variablesOf(target).map((name) => [name, readVariable(name, values[`env.${name}`] ?? "")]).filter(([, value]) => value)),
  };
}

/**
 * For a start that was cancelled too late. The last come first, so that none that waits takes a freed place.
 * @param {Campaign[]} campaigns
 */
async function takeBack(campaigns) {
  for (const { id } of [...campaigns].reverse())
    await api.stop(id).catch((error) => hasStatus(error, 409) || Promise.reject(error));
  const [only] = campaigns;
  notify(`Cancelled: stopped ${only && campaigns.length === 1 ? `${only.target} #${only.id}` : plural(campaigns.length, "campaign")} again.`);
}

/** @param {Count | undefined} seconds */
const exactly = (seconds) => (seconds ? duration(Math.ceil(seconds), 4) : null);

/** @param {Target} target @param {Campaign | undefined} last whose settings are filled in */
function startFields(target, last) {
  const variables = variablesOf(target), wereSet = Object.keys(last?.env_overrides ?? {});
  // An empty field would bring back the target's slice, where that campaign had none.
  const slice = last && (exactly(last.slice_seconds) ?? (target.slice_seconds ? "0" : null));
  return [
    h("p", { class: "quiet" }, last && `These are the settings of #${last.id}. `, "An empty field keeps the target's own setting.",
      last?.until && ` #${last.id} also had a time at which to end, which is not carried over.`),
    h("div", { class: "fields" },
      field("Run for", { name: "duration", value: exactly(last?.duration_seconds), placeholder: exactly(target.duration_seconds) ?? "until stopped" },
        "Like 90m, 12h or 2d"),
      field("Priority", { name: "priority", type: "number", min: 1, max: 10, value: last?.priority, placeholder: target.priority },
        "1 to 10; 10 goes first"),
      field("Cores", { name: "cpus", type: "number", min: 0.01, max: MOST_CORES, step: "any", value: last?.cpus, placeholder: target.cpus }),
      field("Memory, MiB", {
        name: "memory", type: "number", min: 1, max: MOST_MEBIBYTES,
        value: last && Math.round(last.memory_limit_bytes / MEBIBYTE), placeholder: Math.round(target.memory_bytes / MEBIBYTE),
      }),
      field("Retries", { name: "retries", type: "number", min: 0, max: 20, value: last?.retries, placeholder: target.retries }),
      field("Modules", { name: "modules", value: last?.modules, placeholder: target.modules || "all" }),
      field("Slice", { name: "slice", value: slice, placeholder: exactly(target.slice_seconds) ?? "none" },
        "Its turn, while others wait")),
    field("Keep going after a finding", { name: "keep_going", type: "checkbox", checked: (last ?? target).keep_going }),
    variables.length > 0 && h("details", { open: wereSet.length > 0 }, h("summary", {}, "Environment"),
      variables.map((variable) => field(variable, { name: `env.${variable}`, placeholder: "as configured" },
        wereSet.includes(variable) && `#${last?.id} had another value, which may be a secret. Type it again to keep it.`))),
  ];
}

/** @param {string} name @param {Campaign} [last] */
async function start(name, last) {
  const target = await api.target(name);
  await ask({
    title: `Start ${name}`,
    verb: "Start",
    submit: (values) => authorised(() => api.start(startRequest(target, values))),
    done: ({ id }) => (location.hash = `#/campaigns/${id}`),
    undo: (campaign) => takeBack([campaign]),
    undoing: CANCELLING,
  }, ...startFields(target, last));
}

function startAll() {
  return ask({
    title: "Start all targets",
    verb: "Start",
    submit: (values) => authorised(() => api.startAll({ max_duration_seconds: readDuration("Run each for", values.duration) })),
    done: ({ campaigns, skipped }) => notify([`Started ${plural(campaigns.length, "campaign")}.`,
      skipped.length > 0 && ` Left ${count(skipped.length)} that are live or cannot run.`]),
    undo: ({ campaigns }) => takeBack(campaigns),
    undoing: CANCELLING,
  },
  h("p", {}, "Each that has no live campaign gets one, which keeps going after a finding. If they do not all fit the budget, they take turns."),
  field("Run each for", { name: "duration", placeholder: "its own setting" }, "Like 90m, 12h or 2d; only its own turns count"));
}

export const startAllButton = () => button("Start all", () => act(startAll));

/** @param {string} target @param {string} text @param {string | null} style */
export function startButton(target, text = "Start", style = null) {
  return button(text, () => act(() => start(target)), { class: style, "aria-label": `${text}: ${target}` });
}

/** @param {Campaign} last */
export function startAgainButton(last) {
  return button("Start again", () => act(() => start(last.target, last)), { "aria-label": `Start again: ${last.target}` });
}
