// The buttons that start, steer and stop campaigns, and those that download.

import { api, request } from "./api.js";
import { isLive } from "./concerns.js";
import { act, ask, authorised, field, notify } from "./dialogs.js";
import { h } from "./dom.js";
import { MEBIBYTE, count, duration, parseDuration, plural } from "./format.js";
import { button } from "./widgets.js";

/** cpu_quota counts microseconds in each 100 ms. */
export const QUOTA_PER_CORE = 100000;

/** @param {string | undefined} text */
function readDuration(text) {
  const seconds = text ? parseDuration(text) : null;
  if (text && seconds === null) throw new Error(`“${text}” is no duration. Write it like 90m, 12h or 2d.`);
  return seconds;
}

/**
 * @param {Target} target
 * @param {Record<string, string>} values of which an empty one means the target's setting
 */
function startRequest(target, values) {
  /** @type {(name: string, scale?: number) => Count} */
  const number = (name, scale = 1) => (values[name] ? Math.round(Number(values[name]) * scale) : null);
  return {
    target_name: target.name,
    max_duration_seconds: readDuration(values.duration),
    cpu_quota: number("cpus", QUOTA_PER_CORE),
    memory_mb: number("memory"),
    priority: number("priority"),
    max_retries: number("retries"),
    keep_going: Boolean(values.keep_going) === target.keep_going ? null : !target.keep_going,
    modules: values.modules || null,
    env_overrides: Object.fromEntries(
      Object.keys(target.env_overrides).map((name) => [name, values[`env.${name}`]]).filter(([, value]) => value)),
  };
}

/** @param {string} name */
async function start(name) {
  const target = await api.target(name);
  const variables = Object.keys(target.env_overrides).filter((variable) => variable !== "MODULES");
  const submit = async (/** @type {Record<string, string>} */ values) => {
    const { id } = await authorised(() => api.start(startRequest(target, values)));
    location.hash = `#/campaigns/${id}`;
  };
  await ask({ title: `Start ${name}`, verb: "Start", submit },
    h("p", { class: "quiet" }, "An empty field keeps the target's own setting."),
    h("div", { class: "fields" },
      field("Run for", { name: "duration", placeholder: target.duration_seconds ? duration(target.duration_seconds, 4) : "until stopped" },
        "Like 90m, 12h or 2d"),
      field("Priority", { name: "priority", type: "number", min: 1, max: 10, placeholder: target.priority }, "1 to 10; 10 goes first"),
      field("Cores", { name: "cpus", type: "number", min: 0.01, step: "any", placeholder: target.cpus }),
      field("Memory, MiB", { name: "memory", type: "number", min: 1, placeholder: Math.round(target.memory_bytes / MEBIBYTE) }),
      field("Retries", { name: "retries", type: "number", min: 0, max: 20, placeholder: target.retries }),
      field("Modules", { name: "modules", placeholder: target.modules || "all" })),
    field("Keep going after a finding", { name: "keep_going", type: "checkbox", checked: target.keep_going }),
    variables.length > 0 && h("details", {}, h("summary", {}, "Environment"),
      variables.map((variable) => field(variable, { name: `env.${variable}`, placeholder: "as configured" }))));
}

function startAll() {
  const submit = async (/** @type {Record<string, string>} */ values) => {
    const { campaigns, skipped } = await authorised(() => api.startAll({ max_duration_seconds: readDuration(values.duration) }));
    notify([`Started ${plural(campaigns.length, "campaign")}.`, skipped.length > 0 && ` Left ${count(skipped.length)} that are live or cannot run.`]);
  };
  return ask({ title: "Start all targets", verb: "Start", submit },
    h("p", {}, "Each that has no live campaign gets one, which keeps going after a finding. If they do not all fit the budget, they take turns."),
    field("Run each for", { name: "duration", placeholder: "its own setting" }, "Like 90m, 12h or 2d; only its own turns count"));
}

export const startAllButton = () => button("Start all", () => act(startAll));

/** @param {Campaign} campaign */
function stop({ id, target }) {
  const submit = async () => {
    await authorised(() => api.stop(id));
    notify(`Stopped ${target} #${id}.`);
  };
  return ask({ title: `Stop ${target} #${id}?`, verb: "Stop", danger: true, submit },
    h("p", {}, "Its corpus and findings are kept, but a campaign that was stopped cannot be resumed."));
}

/** @param {Campaign} campaign @param {"pause" | "resume"} verb */
async function steer({ id, target }, verb) {
  notify(`${verb === "pause" ? "Pausing" : "Resuming"} ${target} #${id}…`);
  const { state } = await api.steer(id, verb);
  notify(`${target} #${id} is ${state}.`);
}

/** @param {string} target @param {string} text @param {string | null} style */
export function startButton(target, text = "Start", style = null) {
  return button(text, () => act(() => start(target)), { class: style, "aria-label": `${text}: ${target}` });
}

/**
 * None for one that has ended.
 * @param {Campaign} campaign
 */
export function campaignButtons(campaign) {
  /** @type {(text: string, key: string, work: () => Promise<unknown>) => Child} */
  const control = (text, key, work) =>
    button(text, () => act(work), { "data-key": key, "aria-label": `${text}: ${campaign.target} #${campaign.id}` });
  return [
    campaign.state === "running" && control("Pause", "steer", () => steer(campaign, "pause")),
    campaign.state === "paused" && control("Resume", "steer", () => steer(campaign, "resume")),
    isLive(campaign) && control("Stop", "stop", () => stop(campaign)),
  ];
}

/**
 * As bytes of no type, so that the browser never shows them.
 * @param {BlobPart} content
 * @param {string} name
 */
export function save(content, name) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {string} text @param {string} path @param {string} name @param {Attributes} more */
export function downloadButton(text, path, name, more) {
  return button(text, () => act(async () => save(await (await request(path)).blob(), name)), more);
}
