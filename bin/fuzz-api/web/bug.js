// One bug: its reproducer, the command that runs it, and the report.

import { api, hasStatus, messageOf, request, signedIn } from "./api.js";
import { severityOf } from "./bugs.js";
import { downloadButton } from "./controls.js";
import { act, ask, authorised, field, locked, notify } from "./dialogs.js";
import { h, patch } from "./dom.js";
import { UNKNOWN, count, date, duration, hexdump, plural, size } from "./format.js";
import { poll } from "./live.js";
import { ago, badge, button, callout, campaignLink, code, empty, heading, joined, quiet, section, table, targetLink, terms } from "./widgets.js";

const PREVIEW_BYTES = 128, ADDRESS_BYTES_MAX = 1024;

/** @param {string} url */
const isWebAddress = (url) => /^https?:\/\//i.test(url);

/** @param {Bug} bug */
function statusButtons({ id, status, url }) {
  /** @type {(text: string, to: BugStatus) => Child} */
  const mark = (text, to) => button(text, () => act(async () => {
    await api.markBug(id, { status: to });
    notify(`Bug ${id} is now ${to}.`);
  }));
  const submit = async (/** @type {Record<string, string>} */ { url: address = "" }) => {
    if (!isWebAddress(address)) throw new Error("The address must start with https:// or http://.");
    if (new Blob([address]).size > ADDRESS_BYTES_MAX) throw new Error(`The address is longer than ${size(ADDRESS_BYTES_MAX)}.`);
    await authorised(() => api.markBug(id, { status: "reported", url: address }));
  };
  const report = () => ask({ title: `Mark bug ${id} as reported`, verb: "Save", submit },
    field("Address of the report", { name: "url", type: "url", required: true, value: url }, "This only notes it: nothing is sent there."));
  return [
    button(status === "reported" ? "Change address" : "Mark as reported", () => act(report)),
    status !== "ignored" && mark("Ignore", "ignored"),
    status !== "new" && mark("Reopen", "new"),
  ];
}

/** @param {string} url */
const trackerLink = (url) => (isWebAddress(url) ? h("a", { href: url, rel: "noreferrer" }, url) : url);

/** @param {string} label @param {string} text */
function command(label, text) {
  /** @param {Event} event */
  async function copy({ target }) {
    try {
      await navigator.clipboard.writeText(text);
      notify("Copied.");
    } catch {
      // Only HTTPS and loopback are given the clipboard.
      if (target instanceof Element && target.previousSibling) getSelection()?.selectAllChildren(target.previousSibling);
      notify("It is selected: copy it from there.");
    }
  }
  return [h("p", { class: "quiet" }, label), h("div", { class: "command" }, h("pre", {}, text), button("Copy", copy, { "aria-label": `Copy: ${text}` }))];
}

/**
 * @param {number} id
 * @param {AbortSignal} signal
 * @returns {Promise<Uint8Array | string>} its first bytes, or why there are none
 */
async function fetchPreview(id, signal) {
  try {
    const response = await request(`bugs/${id}/reproducer`, { signal });
    return new Uint8Array(await (await response.blob()).slice(0, PREVIEW_BYTES).arrayBuffer());
  } catch (error) {
    if (hasStatus(error, 404)) return messageOf(error);
    throw error;
  }
}

/** @param {Bug} bug @param {BugReport | null} full @param {Uint8Array | string | null} preview */
function reproducer({ id, size: bytes, minimised, runs, reproduced }, full, preview) {
  return section("Reproducer", downloadButton("Download reproducer", `bugs/${id}/reproducer`, `bug-${id}`, { class: "primary" }),
    h("p", {}, joined([
      bytes === 0 ? "The empty input" : size(bytes),
      minimised ? "minimised" : "not minimised",
      runs !== null && reproduced !== null && `failed in ${reproduced} of ${plural(runs, "replay")}`,
      `downloads as bug-${id}`,
    ], " · ")),
    typeof preview === "string" ? callout("stuck", preview) : preview && preview.length > 0 &&
      h("pre", { class: "dump" }, hexdump(preview, innerWidth < 720 ? 8 : 16), (bytes ?? 0) > preview.length && "\n…"),
    command("Run it on the host:", `fuzzctl repro ${id}`),
    full?.command ? command("Or with a path, to try other inputs too:", full.command) : null);
}

/** @param {Answer} answer */
function resultOf({ result, group, failure }) {
  if (group === null) return quiet(failure ? `no answer: ${failure}` : "no answer");
  if (typeof result !== "string") return `answer ${group}`;
  return result ? code(result) : quiet("empty");
}

/** @param {Answer[] | null} all @param {boolean} withResults */
function answers(all, withResults) {
  return all && section("Each module, asked alone", null, table([
    { title: "Module", style: "name", cell: ({ module }) => module },
    { title: "Verdict", cell: ({ suspect, group }) => (suspect ? h("b", { class: "broken" }, "suspect") : group !== null && "majority") },
    { title: "Answer", style: "note", cell: resultOf },
  ], all, ({ module }) => module), !withResults && locked("the answers, which may spell out the input"));
}

const RESULTS = { fails: "fails", passes: "passes", other: "stops at another fault" };

/** @param {Bug} bug */
function variants({ variants: all, targets }) {
  return all && section("Variants", null, table([
    { title: "Variant", style: "name", cell: ({ target, variant }) => (targets.length > 1 ? `${variant} of ${target}` : variant) },
    { title: "Result", cell: ({ result }) => (result === "fails" ? h("b", { class: "broken" }, RESULTS[result]) : RESULTS[result]) },
    { title: "Its report", style: "note", cell: ({ title }) => title },
  ], all, ({ target, variant }) => `${target} ${variant}`));
}

/** @param {BugExample[]} all */
function examples(all) {
  return all.length > 1 && section("Examples", null, table([
    { title: "Example", cell: ({ id }) => id },
    { title: "Target", style: "name", cell: ({ target, variant }) => [targetLink(target), variant && quiet(` ${variant}`)] },
    { title: "Hits", style: "number", cell: ({ hits }) => count(hits) },
    { title: "Size", style: "number", cell: (example) => size(example.size) },
    { title: "Replay", cell: ({ passes }) => (passes ? "passes now" : "fails") },
    { title: "Place", style: "note", cell: ({ file, line }) => (file ? code(line ? `${file}:${line}` : file) : UNKNOWN) },
  ], all, ({ id }) => id));
}

/** @param {string} revision @param {boolean} exact @param {string | null} subject @param {string | null} note */
const commit = (revision, exact, subject, note) => [code(revision), exact ? ` ${subject}` : quiet(` or before${note ? `: ${note}` : ""}`)];

/** @param {Page} page */
export function bugPage(page) {
  const [id = ""] = page.parts;
  /** @type {Uint8Array | string | null} */
  let preview = null;
  /** @type {Count | undefined} */
  let previewedSize;

  poll(page, 5, async (signal) => {
    const full = signedIn() ? await api.bugReport(id, signal) : null;
    const bug = full ?? (await api.bug(id, signal));
    if (!full) [preview, previewedSize] = [null, undefined];
    else if (previewedSize !== bug.size) [preview, previewedSize] = [await fetchPreview(bug.id, signal), bug.size];

    patch(page.root,
      heading(bug.title, [badge(bug.status), " ", ...joined([`Bug ${bug.id}`, bug.kind, bug.regression && "regression", bug.url && trackerLink(bug.url)], " · ")], statusButtons(bug)),
      bug.silent_modules && callout("stuck", `No answer any more from ${bug.silent_modules.join(", ")}`,
        "The bug stays open until its suspects answer, and agree with the rest."),
      terms("tiles", [
        ["Hits", count(bug.hits)],
        ["First seen", ago(bug.first_seen), date(bug.first_seen)],
        ["Last seen", ago(bug.last_seen), date(bug.last_seen)],
        ["Fuzzing time lost", duration(bug.lost_seconds)],
      ]),
      terms("list", [
        ["Severity", severityOf(bug)],
        ["Targets", joined(bug.targets.map(targetLink), ", ")],
        bug.campaign_id !== null && ["Campaign", campaignLink(bug.campaign_id)],
        !!bug.last_good_revision && ["Last good revision", code(bug.last_good_revision)],
        !!bug.first_bad_revision && ["First bad revision", commit(bug.first_bad_revision, bug.first_bad_exact, bug.first_bad_subject, bug.first_bad_note)],
        !!bug.regressed_at && ["Came back after a fix", date(bug.regressed_at)],
        !!bug.regression_first_bad_revision && ["Came back with",
          commit(bug.regression_first_bad_revision, bug.regression_first_bad_exact, bug.regression_first_bad_subject, bug.regression_first_bad_note)],
        !!bug.fixed_revision && ["Fixed by", commit(bug.fixed_revision, bug.fixed_exact, bug.fixed_subject, bug.fixed_note)],
        bug.split_from !== null && ["Split from", h("a", { href: `#/bugs/${bug.split_from}` }, `Bug ${bug.split_from}`)],
        ["Signature", [code(bug.signature), bug.weak && quiet(" is weak: it may stand for several bugs")]],
      ]),
      variants(bug),
      answers(bug.answers, full !== null),
      reproducer(bug, full, preview),
      section("Report", null, !full ? locked("the report, which spells out the input")
        : full.report ? h("pre", { class: "report", tabindex: 0, role: "group", "aria-label": "The engine's report" }, full.report)
        : empty("The engine printed no report. Run the reproducer to see how it fails.")),
      full && examples(full.examples));
  });
}
