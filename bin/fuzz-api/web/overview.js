// The first screen: what broke, and what is stuck?

import { adviceConcern, adviceSection, withCause } from "./advice.js";
import { api } from "./api.js";
import { bugTable } from "./bugs.js";
import { concernOf, isLive, noteOf, stateOf } from "./concerns.js";
import { campaignButtons } from "./controls.js";
import { h, patch } from "./dom.js";
import { edges } from "./figures.js";
import { MEBIBYTE, UNKNOWN, cores, count, date, hourly, percent, plural, size } from "./format.js";
import { poll } from "./live.js";
import { QUOTA_PER_CORE, startAllButton, startButton } from "./start.js";
import { ago, badge, callout, campaignLink, code, empty, heading, joined, quiet, section, sparkline, speed, speedOf,
  table, targetLink } from "./widgets.js";

const BUGS_SHOWN = 5, ALERTS_SHOWN = 5;
/** @type {(StateWord | undefined)[][]} */
const STATE_ORDER = [["failed"], ["crashed"], ["running", "starting", "restarting", "resuming"], ["paused"], ["queued"],
  ["completed", "stopped", "expired"], [undefined]];

/** @typedef {{ target: TargetStatus, campaign?: TargetStatus["campaigns"][0], concern: Concern | null }} Row */

/**
 * @param {TargetStatus} target
 * @returns {Row[]} one for each of its campaigns, and at least one
 */
function rowsOf(target) {
  /** @type {Concern | null} */
  const problem = target.problem ? { level: "broken", what: target.problem, remedy: "" } : null;
  if (target.campaigns.length === 0) return [{ target, concern: problem }];
  // The last failure of a target that has been removed is nothing to mend.
  return target.campaigns.map((campaign) =>
    ({ target, campaign, concern: problem ?? (target.configured || isLive(campaign) ? concernOf(campaign) ?? adviceConcern(campaign) : null) }));
}

/** @param {Row} row */
const urgency = ({ concern, campaign }) =>
  (concern ? ["broken", "stuck"].indexOf(concern.level) : 2) * STATE_ORDER.length +
  STATE_ORDER.findIndex((states) => states.includes(campaign && stateOf(campaign)));

/** @param {Row} row */
const canStart = ({ target, campaign }) => target.configured && !target.problem && !(campaign && isLive(campaign));

/** @param {Row} row */
function note({ target, campaign, concern }) {
  if (concern) return h("span", { class: concern.level, title: concern.remedy }, concern.what);
  const text = !target.configured ? "no longer configured" : !campaign ? "never started"
    : [isLive(campaign) && campaign.yield_reason, noteOf(campaign)].filter(Boolean).join("; ");
  return text && h("span", { class: "quiet", title: text }, text);
}

/**
 * Those with a rank can be sorted; what is unknown comes last. Some are shown only under the policy yield.
 * @type {(Column<Row> & { rank?(row: Row): Count, byYield?: boolean })[]}
 */
const COLUMNS = [
  { title: "Target", style: "name", rank: () => 0, cell: ({ target }) => targetLink(target.name) },
  {
    title: "State", style: "state", rank: urgency,
    cell: ({ campaign }) => campaign
      ? h("a", { href: `#/campaigns/${campaign.id}`, "aria-label": `${stateOf(campaign)}: campaign ${campaign.id}` },
        badge(stateOf(campaign)), ` #${campaign.id}`)
      : badge("idle"),
  },
  {
    title: "Share", style: "number yield", byYield: true, rank: ({ campaign }) => campaign?.cpu_share ?? null,
    cell: ({ campaign }) => campaign && percent(campaign.cpu_share),
  },
  {
    title: "Yield", style: "number yield", byYield: true, rank: ({ campaign }) => campaign?.yield ?? null,
    cell: ({ campaign }) => campaign && hourly(campaign.yield),
  },
  {
    title: "Speed", style: "number", rank: ({ campaign }) => (campaign ? speedOf(campaign).value : null),
    cell: ({ campaign }) => campaign && speed(campaign),
  },
  {
    title: "Edges", style: "number edges", rank: ({ campaign }) => campaign?.coverage_edges ?? null,
    cell: ({ campaign }) => campaign && [edges(campaign), sparkline(campaign.trend)],
  },
  {
    title: "Last find", style: "number", rank: ({ campaign }) => (campaign?.last_find_at ? Date.parse(campaign.last_find_at) : null),
    cell: ({ campaign }) => campaign && ago(campaign.last_find_at),
  },
  {
    title: "Bugs", style: "number bugs", rank: ({ target }) => -target.bugs.new,
    cell({ target: { name, bugs } }) {
      const known = bugs.reported + bugs.ignored;
      return bugs.new + known > 0 && h("a", { href: `#/bugs?target=${name}`, class: bugs.new ? "broken" : "quiet" },
        bugs.new ? `${bugs.new} new` : `${known} known`);
    },
  },
  { title: "Note", style: "note brief", cell: (row) => withCause(note(row), row.concern, row.campaign) },
  {
    title: "Actions", style: "controls",
    cell: (row) => (canStart(row) ? startButton(row.target.name) : row.campaign && campaignButtons(row.campaign)),
  },
];

/** These outlast a visit to another page. */
const view = { filter: "", order: "State", reversed: false };

/**
 * @param {Row[]} rows by name
 * @param {() => void} redraw
 */
function targetTable(rows, redraw) {
  if (rows.length === 0)
    return empty("There are no targets yet. Name a Compose file or a folder of fuzzers under ", code("sources:"), " in ",
      code("fuzzpipe.yaml"), ", and they will appear here.");

  const wanted = view.filter.trim().toLowerCase();
  const shown = rows.filter(({ target, campaign, concern }) =>
    `${target.name} ${campaign ? stateOf(campaign) : "idle"} ${concern?.level ?? ""}`.toLowerCase().includes(wanted));
  if (shown.length === 0) return empty(`No target's name or state has “${view.filter}” in it. Clear the filter to see them all.`);

  const rank = COLUMNS.find(({ title }) => title === view.order)?.rank ?? urgency;
  if (view.reversed) shown.reverse();
  shown.sort((a, b) => {
    const [x, y] = [rank(a), rank(b)];
    return x === null || y === null ? Number(x === null) - Number(y === null) : view.reversed ? y - x : x - y;
  });
  /** @param {string} order */
  function sortBy(order) {
    Object.assign(view, { order, reversed: order === view.order && !view.reversed });
    redraw();
  }
  const byYield = rows.some(({ campaign }) => campaign && isLive(campaign) && campaign.yield_trend);
  /** @type {Column<Row>[]} */
  const columns = COLUMNS.filter((column) => byYield || !column.byYield).map((column) => !column.rank ? column : {
    ...column,
    sorted: column.title !== view.order ? undefined : view.reversed ? "descending" : "ascending",
    heading: h("button", { type: "button", onclick: () => sortBy(column.title) }, column.title),
  });
  return table(columns, shown, ({ target, campaign }) => campaign?.instance ?? target.name, byYield ? "cards targets by-yield" : "cards targets");
}

/** @param {Row[]} rows @param {number} newBugs */
function verdict(rows, newBugs) {
  /** @param {string} level */
  const troubled = (level) => new Set(rows.filter(({ concern }) => concern?.level === level).map(({ target }) => target)).size;
  /** @param {StateWord[]} states */
  const being = (...states) => rows.filter(({ campaign }) => campaign && states.includes(stateOf(campaign))).length;
  const [running, starting] = [being("running"), being("starting", "restarting", "resuming")];
  const [broken, stuck] = [troubled("broken"), troubled("stuck")];
  const news = [
    newBugs > 0 && h("b", { class: "broken" }, plural(newBugs, "new bug")),
    broken > 0 && h("b", { class: "broken" }, `${plural(broken, "target")} broken`),
    stuck > 0 && h("b", { class: "stuck" }, `${plural(stuck, "target")} stuck`),
  ];
  return joined([
    ...news,
    !news.some(Boolean) && running > 0 && h("b", { class: "good" }, "Nothing is broken or stuck"),
    running > 0 ? `${running} running` : starting === 0 && "Nothing is running",
    starting > 0 && `${starting} starting`,
    being("paused") > 0 && `${being("paused")} paused`,
    being("queued") > 0 && `${being("queued")} queued`,
  ], " · ");
}

/** @param {Resources} resources */
function budget({ cpu_allocated, cpu_total, memory_allocated_mb, memory_total_mb, disk_free_bytes, disk_reserve_bytes }) {
  /** @type {(name: string, value: number, max: number, text: string) => Child} */
  const meter = (name, value, max, text) =>
    h("label", { class: "meter" }, h("span", {}, name), quiet(text), h("progress", { value, max: max || 1 }));
  return section("Budget", null,
    meter("Cores", cpu_allocated, cpu_total, `${cpu_allocated / QUOTA_PER_CORE} of ${cpu_total / QUOTA_PER_CORE} reserved`),
    meter("Memory", memory_allocated_mb, memory_total_mb,
      `${size(memory_allocated_mb * MEBIBYTE)} of ${size(memory_total_mb * MEBIBYTE)} reserved`),
    h("p", { class: "meter" }, h("span", {}, "Disk"), quiet(`${size(disk_free_bytes)} free, with a reserve of ${size(disk_reserve_bytes)}`)));
}

/** @param {Resources} resources */
function room({ cpu_remaining, memory_remaining_mb }) {
  return `Free: ${cpu_remaining > 0 ? cores(cpu_remaining / QUOTA_PER_CORE) : "no core"}, ${
    memory_remaining_mb > 0 ? size(memory_remaining_mb * MEBIBYTE) : "no memory"}`;
}

/** @param {Row[]} rows @param {Resources} resources */
function queue(rows, resources) {
  const queued = rows.flatMap(({ campaign }) => (campaign?.state === "queued" ? [campaign] : []))
    .sort((a, b) => b.priority - a.priority || Date.parse(a.changed_at) - Date.parse(b.changed_at));
  return section("Queue", queued.length > 0 && quiet(room(resources)), queued.length === 0
    ? empty("Nothing waits. A campaign that does not fit the budget will wait here.") : table([
    { title: "Campaign", style: "name", cell: ({ target, id }) => [targetLink(target), " ", campaignLink(id)] },
    { title: "Priority", style: "number", cell: ({ priority }) => priority },
    { title: "Needs", style: "number", cell: ({ cpus, memory_limit_bytes }) => `${cores(cpus)}, ${size(memory_limit_bytes)}` },
    { title: "Queued", style: "number", cell: ({ changed_at }) => ago(changed_at) },
    { title: "Why", style: "note", cell: ({ words: { note } }) => note && quiet(note) },
  ], queued, ({ id }) => id));
}

/** @param {Schedule[]} all */
function schedules(all) {
  return all.length > 0 && section("Schedules", null, table([
    { title: "Target", style: "name", cell: ({ target }) => target },
    { title: "When", cell: ({ when }) => code(when) },
    { title: "Next", style: "note", cell: ({ next_run, problem }) => (problem ? h("span", { class: "broken" }, problem) : date(next_run)) },
  ], all, (schedule) => all.indexOf(schedule)));
}

/** @param {Alert[]} latest */
function alerts(latest) {
  return latest.length > 0 && section("Latest alerts", null, table([
    { title: "Alert", style: "name", cell: ({ name }) => name ?? UNKNOWN },
    { title: "Target", style: "name", cell: ({ target }) => target },
    { title: "Status", cell: ({ status }) => h("span", { class: status === "firing" ? "broken" : "quiet" }, status) },
    { title: "Received", style: "number", cell: ({ received_at }) => ago(received_at) },
  ], latest, ({ id }) => id));
}

/** @param {Page} page */
export function overviewPage(page) {
  const [top, list, advised, bottom, extras] = [h("div"), h("div"), h("div"), h("div", { class: "beside" }), h("div", { class: "beside even" })];
  /** @type {Row[]} */
  let rows = [];
  const drawList = () => patch(list, targetTable(rows, drawList));
  const filter = h("input", { type: "search", placeholder: "Filter by name or state", "aria-label": "Filter the targets", value: view.filter });
  filter.oninput = () => {
    view.filter = filter.value;
    drawList();
  };
  const targets = section("Targets", filter, list);

  poll(page, 3, async (signal) => {
    const [overview, bugs, { new_bugs, untriaged_crashes }, resources] = await Promise.all([
      api.overview(signal), api.bugs({ status: "new", sort: "severity", limit: BUGS_SHOWN }, signal), api.summary(signal), api.resources(signal)]);
    rows = overview.targets.flatMap(rowsOf);
    patch(top,
      heading("Overview", verdict(rows, new_bugs), rows.some(canStart) && startAllButton()),
      overview.problem && callout("broken", overview.problem, "Some targets may be missing until that is mended."),
      (resources.disk_free_bytes ?? Infinity) < (resources.disk_reserve_bytes ?? 0) &&
        callout("broken", "The disk is fuller than its reserve allows", "Campaigns wait until some space is freed."),
      section("New bugs", [
        untriaged_crashes > 0 && quiet(`${plural(untriaged_crashes, "finding")} ${untriaged_crashes === 1 ? "waits" : "wait"} for triage`),
        new_bugs > bugs.length && h("a", { href: "#/bugs?status=new" }, `All ${count(new_bugs)}`)],
        bugs.length > 0 ? bugTable(bugs, false) : empty("No new bugs. A finding appears here once triage has reproduced it.")));
    drawList();
    patch(advised, adviceSection(overview.targets));
    patch(bottom, budget(resources), queue(rows, resources));
    if (!top.isConnected) page.root.replaceChildren(top, targets, advised, bottom, extras);
  });
  poll(page, 30, async (signal) => {
    const [planned, latest] = await Promise.all([api.schedules(signal), api.alerts({ limit: ALERTS_SHOWN }, signal)]);
    patch(extras, schedules(planned), alerts(latest));
  });
}
