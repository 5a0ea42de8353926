// The buttons that steer and stop campaigns, and those that download.

import { api, hasStatus, request } from "./api.js";
import { isLive } from "./concerns.js";
import { act, ask, authorised, notify } from "./dialogs.js";
import { h } from "./dom.js";
import { button } from "./widgets.js";

/** @param {Campaign} campaign */
function stop({ id, target }) {
  const submit = () => authorised(() => api.stop(id))
    .catch((error) => Promise.reject(hasStatus(error, 409) ? new Error(`${target} #${id} has already ended.`) : error));
  return ask({ title: `Stop ${target} #${id}?`, verb: "Stop", danger: true, submit, done: () => notify(`Stopped ${target} #${id}.`) },
    h("p", {}, "Its corpus and findings are kept, but a campaign that was stopped cannot be resumed."));
}

/** @param {Campaign} campaign @param {"pause" | "resume"} verb */
async function steer({ id, target }, verb) {
  notify(`${verb === "pause" ? "Pausing" : "Resuming"} ${target} #${id}…`);
  const { words } = await api.steer(id, verb).catch((error) =>
    Promise.reject(hasStatus(error, 409) ? new Error(`${target} #${id} is no longer ${verb === "pause" ? "running" : "paused"}.`) : error));
  notify(`${target} #${id} is ${words.state}.`);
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
    !["paused", "queued"].includes(campaign.state) && isLive(campaign) && control("Pause", "steer", () => steer(campaign, "pause")),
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
  notify(`Downloaded as ${name}.`);
}

/**
 * A target may name its files as it likes. This is a name that a browser keeps, and that no system takes for a program's.
 * @param {string} name
 */
export const safeFileName = (name) => name.replace(/[^\w,+=-]|^-/g, "_").slice(0, 200);

/** @param {string} text @param {string} path @param {string} name @param {Attributes} more */
export function downloadButton(text, path, name, more) {
  return button(text, () => act(async () => save(await (await request(path)).blob(), name)), more);
}
