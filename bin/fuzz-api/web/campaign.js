// One campaign: its figures, charts and log as they move, and what it has found.

import { api } from "./api.js";
import { charts } from "./charts.js";
import { concernOf, isLive, noteOf, stateOf } from "./concerns.js";
import { campaignButtons, downloadButton, safeFileName } from "./controls.js";
import { edgesLink } from "./coverage-links.js";
import { h, patch } from "./dom.js";
import { EDGES_CAVEATS, edges, peakMemory } from "./figures.js";
import { UNKNOWN, cores, count, date, duration, plural, rate, share, short, size, words } from "./format.js";
import { follow, poll } from "./live.js";
import { log } from "./log.js";
import { startAgainButton } from "./start.js";
import { PAGE_SIZE, advice, ago, badge, code, empty, heading, joined, pager, paging, quiet, section, speedOf, table, targetLink,
  terms } from "./widgets.js";
import { credits, yieldTiles } from "./yield.js";

const ATTEMPTS_SHOWN = 10;

/** @param {Campaign} campaign */
function summary(campaign) {
  const { id, target, executions, features, coverage_variant, memory_bytes, measured_edges, total_edges, unseen_counters } = campaign;
  const state = stateOf(campaign), concern = concernOf(campaign), pace = speedOf(campaign);
  const facts = joined([targetLink(target), `started ${campaign.words.started}, ${date(campaign.created_at)}`,
    concern?.level !== "broken" && noteOf(campaign)], " · ");
  return [
    heading(`${target} #${id}`, [badge(state), " ", ...facts], isLive(campaign) ? campaignButtons(campaign) : startAgainButton(campaign)),
    concern && advice(concern),
    terms("tiles", [
      ["Ran", duration(campaign.run_seconds), campaign.duration_seconds ? `of ${duration(campaign.duration_seconds)}` : null],
      ...yieldTiles(campaign),
      ["Speed", rate(pace.value), pace.remark],
      ["Executions", h("data", { value: executions, title: count(executions) }, short(executions)),
        isLive(campaign) && campaign.last_status_at && ["as of ", ago(campaign.last_status_at)]],
      ["Edges", edges(campaign),
        [campaign.edges_caveat && EDGES_CAVEATS[campaign.edges_caveat], features !== null && plural(features, "feature"),
          coverage_variant && `variant ${coverage_variant}`].filter(Boolean).join(", ")],
      measured_edges !== null && ["Edges measured", share(measured_edges, total_edges),
        [edgesLink(target, campaign), unseen_counters ? `, and ${count(unseen_counters)} more that cannot be seen` : null]],
      ["Last find", ago(campaign.last_find_at)],
      ["Corpus", count(campaign.corpus_inputs), campaign.corpus_bytes !== null && size(campaign.corpus_bytes)],
      state === "running" ? ["Memory", size(memory_bytes), `of ${size(campaign.memory_limit_bytes)}`]
        : ["Peak memory", size(peakMemory(campaign)), `of ${size(campaign.memory_limit_bytes)}`],
    ]),
  ];
}

/**
 * @param {Build} build
 * @param {Build[]} builds all that its campaign has run
 * @returns {Parameters<typeof terms>[1]}
 */
function buildTerms(build, builds) {
  const { variant, program, revision, digest, fork_workers } = build;
  const suffix = variant ? ` (${variant})` : "";
  const own = builds.filter((other) => other.variant === variant);
  /**
   * When that part of it last changed, if it has.
   * @param {(other: Build) => unknown} part
   */
  function since(part) {
    const isSame = own.map((other) => JSON.stringify(part(other)) === JSON.stringify(part(build)));
    return isSame.includes(false) && ` since attempt ${own[isSame.lastIndexOf(false) + 1]?.attempt}`;
  }
  const newMode = since((other) => other.fork_workers);
  return [
    !!program && [`Program${suffix}`, code(program)],
    !!revision && [`Revision${suffix}`, code(revision)],
    !!digest && [`Build${suffix}`, code(digest.replace(/^sha256:/, "").slice(0, 12)),
      since((other) => ({ ...other, attempt: null, fork_workers: null }))],
    fork_workers !== null && Boolean(fork_workers || newMode) &&
      [`Mode${suffix}`, fork_workers ? `fork mode, ${plural(fork_workers, "worker")}` : "one process", newMode],
  ];
}

/**
 * The newest build of each variant.
 * @param {Build[]} builds
 */
function newestBuilds(builds) {
  return [...new Map(builds.map((build) => [build.variant, build])).values()];
}

/** @param {Campaign} campaign */
function settings(campaign) {
  const variables = Object.keys(campaign.env_overrides);
  const modules = campaign.loaded_modules?.join(", ") ?? campaign.modules;
  return section("Settings", null, terms("list", [
    ["Reserves", `${cores(campaign.cpus)}, ${size(campaign.memory_limit_bytes)}`],
    ["Priority", campaign.priority],
    ["Retries", `${campaign.retry_count} of ${campaign.retries} used`],
    ["Keep going", campaign.keep_going ? "yes" : "no"],
    Boolean(campaign.slice_seconds) && [campaign.yield_trend ? "Longest turn" : "Slice", duration(campaign.slice_seconds)],
    campaign.until !== null && ["Until", date(campaign.until)],
    ["Runner", campaign.runner],
    Boolean(modules) && ["Modules", modules],
    variables.length > 0 && ["Variables set", variables.join(", ")],
    ...newestBuilds(campaign.builds).flatMap((build) => buildTerms(build, campaign.builds)),
    campaign.measured_functions !== null &&
      ["Functions reached", [`${count(campaign.measured_functions)} of ${count(campaign.total_functions)}, `, ago(campaign.measured_at)]],
  ]));
}

/** @param {Campaign} campaign */
function moduleShares({ module_shares, surveyed_at }) {
  return module_shares && section("Modules", quiet("On a sample of the corpus, ", ago(surveyed_at)), table([
    { title: "Module", style: "name", cell: ({ module }) => module },
    { title: "Key", cell: ({ key }) => code(key) },
    { title: "Answers", style: "number", cell: ({ answers, inputs }) => `${count(answers)} of ${count(inputs)}` },
    {
      title: "Note", style: "note",
      cell: ({ stopped, failure }) => joined([stopped && h("span", { class: "broken" }, "has stopped answering"), failure && quiet(failure)], ": "),
    },
  ], module_shares, ({ key }) => key));
}

/** @param {Crash} crash */
function verdict({ bug_id, verdict, problem, kind }) {
  if (bug_id !== null) return h("a", { href: `#/bugs/${bug_id}` }, `Bug ${bug_id}`);
  return quiet(verdict ? words(verdict) : problem ?? (kind === "slow" ? "no failure" : "waits for triage"));
}

/** @param {Crash} crash */
const nameOf = ({ path }) => path.slice(path.lastIndexOf("/") + 1);

/** @param {Crash} crash */
function file(crash) {
  const name = nameOf(crash), saved = safeFileName(name);
  return [h("code", { title: crash.path }, name), crash.kept && saved !== name && h("small", { class: "saved" }, `Downloads as ${saved}`)];
}

/** @param {Page} page @param {Crash[]} crashes */
function findings(page, crashes) {
  return section("Findings", null, crashes.length === 0 ? empty("None. An input that crashes, leaks or hangs is listed here.") : table([
    { title: "File", style: "title", cell: file },
    { title: "Kind", cell: ({ kind }) => kind },
    { title: "Size", style: "number", cell: (crash) => size(crash.size) },
    { title: "Found", style: "number", cell: ({ discovered_at }) => ago(discovered_at) },
    { title: "Triage", cell: verdict },
    {
      title: "Actions", style: "controls",
      cell: (crash) => !crash.kept ? quiet("not kept")
        : downloadButton("Download", `crashes/${crash.id}/artifact`, safeFileName(nameOf(crash)), { "aria-label": `Download finding ${crash.id}` }),
    },
  ], crashes.slice(0, PAGE_SIZE), ({ id }) => id), pager(page, crashes));
}

/** @param {Attempt[]} all oldest first */
function attempts(all) {
  /** @type {Column<Attempt>[]} */
  const means = all.some(({ variant, levers }) => variant || levers.length > 0)
    ? [{ title: "With", cell: ({ variant, levers }) => [variant, ...levers].filter(Boolean).join(", ") }] : [];
  return section("Attempts", all.length > ATTEMPTS_SHOWN && quiet(`The last ${ATTEMPTS_SHOWN}`),
    all.length === 0 ? empty("Its engine has not been started.") : table([
      { title: "Attempt", cell: ({ attempt }) => `No. ${attempt}` },
      ...means,
      { title: "Started", style: "date", cell: ({ started_at }) => date(started_at) },
      {
        title: "Ran", style: "number",
        cell: ({ started_at, ended_at }) => (ended_at ? duration((Date.parse(ended_at) - Date.parse(started_at)) / 1000) : UNKNOWN),
      },
      { title: "Ended", style: "note", cell: ({ reason, detail }) => (reason ? [words(reason), detail && quiet(`: ${detail}`)] : quiet("not yet")) },
    ], all.slice(-ATTEMPTS_SHOWN).reverse(), ({ attempt }) => attempt));
}

/** @param {Page} page */
export function campaignPage(page) {
  const [id = ""] = page.parts;
  const [top, modules, credited, found, tried, set] = [h("div"), h("div"), h("div"), h("div"), h("div"), h("div")];
  const plots = charts(page);
  /** @type {Campaign} */
  let campaign;
  function draw() {
    patch(top, summary(campaign));
    patch(modules, moduleShares(campaign));
    patch(credited, credits(campaign));
    patch(set, settings(campaign));
  }

  follow(page, `campaigns/${id}/metrics`, (events) => {
    const latest = events.filter(({ type }) => type === "metrics").at(-1);
    if (!latest) return;
    campaign = JSON.parse(latest.data);
    draw();
    if (top.isConnected) return;

    page.root.replaceChildren(top, plots.element, modules, credited, log(page, id), found, h("div", { class: "beside" }, set, tried));
    // The stream ends with the campaign, but triage goes on, and ages grow.
    poll(page, 2, async (signal) => {
      const [samples, crashes, all] = await Promise.all([api.series(id, signal), api.crashes(id, paging(page), signal), api.attempts(id, signal)]);
      plots.draw([{ label: `#${id}`, samples }]);
      patch(found, findings(page, crashes));
      patch(tried, attempts(all));
      draw();
    });
  });
}
