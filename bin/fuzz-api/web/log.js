// A campaign's log, which follows its end unless the user has scrolled away.

import { api, signedIn } from "./api.js";
import { save } from "./controls.js";
import { act, locked } from "./dialogs.js";
import { h } from "./dom.js";
import { follow } from "./live.js";
import { button, quiet, section } from "./widgets.js";

const FIRST_LINES = 200, KEPT_LINES = 2000, SAVED_LINES = 10000;

/** @param {Page} page @param {string} id */
function lines(page, id) {
  const view = h("pre", { class: "log", role: "log", "aria-live": "off", "aria-label": "The engine's output", tabindex: 0,
    "data-empty": "Nothing yet. The engine's output will appear here." });
  const atEnd = () => view.scrollHeight - view.scrollTop - view.clientHeight < 24;
  const toEnd = () => (view.scrollTop = view.scrollHeight);
  const jump = button("↓ Follow", () => (toEnd(), view.focus()), { class: "jump", hidden: true });
  view.onscroll = () => (jump.hidden = atEnd());

  follow(page, `campaigns/${id}/logs?follow=true&tail=${FIRST_LINES}`, (events) => {
    const following = atEnd();
    view.append(...events.filter(({ type }) => type === "log").slice(-KEPT_LINES).map(({ data }) => h("div", {}, data)));
    while (view.childElementCount > KEPT_LINES) view.firstElementChild?.remove();
    if (events.some(({ type }) => type === "end")) view.dataset.empty = "There is no log: the engine printed nothing, or it has been pruned.";
    if (following) toEnd();
  });
  return h("div", { class: "log-frame" }, view, jump);
}

/** @param {Page} page @param {string} id */
export function log(page, id) {
  const body = h("div"), name = `campaign-${id}.log`;
  const download = () => act(async () => {
    const { logs } = await api.logs(id, SAVED_LINES);
    save(logs.map((line) => `${line}\n`).join(""), name);
  });

  let reading = new AbortController();
  function show() {
    reading.abort();
    reading = new AbortController();
    body.replaceChildren(signedIn() ? lines({ ...page, signal: reading.signal }, id) : locked("the log"));
  }
  show();
  addEventListener("token", show, { signal: page.signal });
  page.signal.addEventListener("abort", () => reading.abort());
  return section("Log", [quiet(name), button("Download", download, { "aria-label": "Download the log" })], body);
}
