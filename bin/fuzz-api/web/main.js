// Shows the page that the address names.

import { setToken, signedIn } from "./api.js";
import { bugPage } from "./bug.js";
import { bugsPage } from "./bugs.js";
import { campaignPage } from "./campaign.js";
import { campaignsPage } from "./campaigns.js";
import { comparePage } from "./compare.js";
import { coveragePage } from "./coverage.js";
import { signIn } from "./dialogs.js";
import { byId, h, patch } from "./dom.js";
import { refresh } from "./live.js";
import { overviewPage } from "./overview.js";
import { turnPage } from "./scroll.js";
import { sourcePage } from "./source.js";
import { targetPage } from "./target.js";
import { button, empty, heading } from "./widgets.js";

/**
 * What these capture goes into the paths of requests as it is.
 * @type {[RegExp, (page: Page) => void][]}
 */
const PAGES = [
  [/^(?:#\/?)?$/, overviewPage],
  [/^#\/bugs$/, bugsPage],
  [/^#\/bugs\/(\d+)$/, bugPage],
  [/^#\/campaigns$/, campaignsPage],
  [/^#\/campaigns\/(\d+)$/, campaignPage],
  [/^#\/compare\/(\d+)\/(\d+)$/, comparePage],
  [/^#\/targets\/(\w[\w.-]*)$/, targetPage],
  [/^#\/targets\/(\w[\w.-]*)\/coverage$/, coveragePage],
  [/^#\/targets\/(\w[\w.-]*)\/source$/, sourcePage],
];

let visit = new AbortController();

function showPage() {
  const current = new AbortController();
  visit.abort();
  visit = current;

  const [path = "", query] = location.hash.split("?");
  const root = h("div", { tabindex: -1 }, h("p", { class: "loading" }, "Loading…"));
  /** @param {Error} error */
  function fail(error) {
    current.abort();
    root.replaceChildren(heading("Nothing here"), empty(error.message.replace(/\.?$/, ". "), h("a", { href: "#/" }, "Go to the overview"), "."));
  }
  byId("page").replaceChildren(root);
  for (const link of document.querySelectorAll(".site nav a"))
    link.setAttribute("aria-current", String(link.getAttribute("href") === `#/${path.split("/")[1] ?? ""}`));

  const [pattern, show] = PAGES.find(([candidate]) => candidate.test(path)) ?? [];
  if (!pattern || !show) fail(new Error("The dashboard has no page at this address"));
  else show({ root, parts: pattern.exec(path)?.slice(1) ?? [], query: new URLSearchParams(query), signal: current.signal, fail });
  return root;
}

function showSession() {
  patch(byId("session"), signedIn() ? button("Sign out", () => setToken(null)) : button("Sign in", signIn));
}

addEventListener("hashchange", () => turnPage(() => {
  showPage().focus({ preventScroll: true });
  return visit.signal;
}));
addEventListener("token", showSession);
addEventListener("token", refresh);
showSession();
showPage();
