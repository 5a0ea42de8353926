// One target: its bugs and its history, from which two runs are picked to compare.

import { adviceCallout } from "./advice.js";
import { api, hasStatus } from "./api.js";
import { bugTable } from "./bugs.js";
import { CAMPAIGN_COLUMNS, NOTE_COLUMN } from "./campaigns.js";
import { concernOf, isLive } from "./concerns.js";
import { campaignButtons } from "./controls.js";
import { coverageOf } from "./coverage-api.js";
import { coverageBrief } from "./coverage-links.js";
import { h, patch } from "./dom.js";
import { UNKNOWN, cores, size } from "./format.js";
import { poll } from "./live.js";
import { startButton } from "./start.js";
import { PAGE_SIZE, advice, callout, campaignLink, code, empty, heading, joined, pager, paging, quiet, section, table, terms } from "./widgets.js";
import { credits, yieldTiles } from "./yield.js";

const BUGS_SHOWN = 10;

/**
 * The runs that are ticked, by target, so that they may be on different pages.
 * @type {Map<string, number[]>}
 */
const ticked = new Map();

/** @param {Page} page @param {string} name @param {Campaign[]} campaigns @param {() => void} redraw */
function history(page, name, campaigns, redraw) {
  if (campaigns.length === 0) return section("History", null, empty("It has not been fuzzed yet. Press Start to begin."));

  const ran = campaigns.filter(({ attempt_count }) => attempt_count > 0);
  const picked = ticked.get(name) ?? (ran.length > 1 ? ran.slice(0, 2).map(({ id }) => id).reverse() : []);
  /**
   * A third takes the place of the first.
   * @param {number} id
   */
  const toggle = (id) => {
    ticked.set(name, picked.includes(id) ? picked.filter((other) => other !== id) : [...picked, id].slice(-2));
    redraw();
  };
  const [a, b] = [...picked].sort((x, y) => x - y);
  return section("History", b ? h("a", { class: "button", href: `#/compare/${a}/${b}` }, `Compare #${a} with #${b}`) : quiet("Tick two runs to compare them"),
    table([
      {
        title: "Campaign", style: "name",
        cell: ({ id }) => [
          h("input", { type: "checkbox", checked: picked.includes(id), onchange: () => toggle(id), "aria-label": `Compare campaign ${id}` }),
          campaignLink(id)],
      },
      ...CAMPAIGN_COLUMNS,
      {
        title: "Build",
        cell({ builds, loaded_modules, modules: chosen }) {
          const digest = builds.at(-1)?.digest, modules = loaded_modules?.join(", ") ?? chosen;
          const variants = [...new Set(builds.flatMap(({ variant }) => variant ?? []))].sort().join(", ");
          const build = digest ? code(digest.replace(/^sha256:/, "").slice(0, 8)) : UNKNOWN;
          return [variants || build, modules && h("small", { class: "modules" }, modules)];
        },
      },
      NOTE_COLUMN,
      { title: "Actions", style: "controls", cell: campaignButtons },
    ], campaigns.slice(0, PAGE_SIZE), ({ id }) => id), pager(page, campaigns));
}

/** @param {Page} page */
export function targetPage(page) {
  const [name = ""] = page.parts;
  poll(page, 3, async (signal) => {
    const [campaigns, bugs] = await Promise.all([
      api.campaigns({ target_name: name, ...paging(page) }, signal), api.bugs({ target_name: name, sort: "severity", limit: BUGS_SHOWN + 1 }, signal)]);
    // A target that has been removed still has its history.
    const target = await api.target(name, signal).catch((error) =>
      (hasStatus(error, 404) && campaigns.length + bugs.length > 0 ? null : Promise.reject(error)));
    // A damaged report is for its own page to tell of.
    const coverage = await coverageOf(name).summary(signal).catch((error) => (hasStatus(error, 404, 503) ? null : Promise.reject(error)));
    const current = !page.query.has("before") && (campaigns.find(isLive) ?? campaigns[0]);
    const concern = target && current && concernOf(current);

    const draw = () => patch(page.root,
      heading(name,
        !target ? "It is not in the configuration, so it cannot be started here."
          : joined([target.engine, target.runner, cores(target.cpus), size(target.memory_bytes), `priority ${target.priority}`], " · "),
        target && !target.problem && (current && isLive(current) ? startButton(name, "Start another") : startButton(name, "Start", "primary"))),
      target?.problem ? callout("broken", target.problem, "It can be started once that is mended on the host.")
        : concern && advice(concern),
      coverage?.advice && adviceCallout(name, coverage.advice),
      coverage && coverageBrief(name, coverage.report),
      current && current.yield_trend && terms("tiles", yieldTiles(current)),
      bugs.length > 0 && section("Bugs", bugs.length > BUGS_SHOWN && h("a", { href: `#/bugs?target=${name}` }, "All of them"),
        bugTable(bugs.slice(0, BUGS_SHOWN))),
      campaigns[0] && credits(campaigns[0]),
      history(page, name, campaigns, draw));
    draw();
  });
}
