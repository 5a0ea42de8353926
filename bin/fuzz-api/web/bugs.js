// The list of bugs.

import { api } from "./api.js";
import { h, patch } from "./dom.js";
import { count } from "./format.js";
import { poll } from "./live.js";
import { PAGE_SIZE, ago, badge, empty, filters, heading, joined, pager, paging, quiet, table, targetLink } from "./widgets.js";

/** @param {Bug} bug */
export const severityOf = ({ severity }) => (severity === "high" ? h("b", { class: "broken" }, severity) : severity === "low" ? quiet(severity) : severity);

/** @param {Bug[]} bugs @param {boolean} withStatus */
export function bugTable(bugs, withStatus = true) {
  /** @type {Column<Bug>[]} */
  const columns = [
    { title: "Bug", style: "title", cell: ({ id, title, regression }) => h("a", { href: `#/bugs/${id}`, title }, quiet(`#${id} `), regression && "Regression: ", title) },
    { title: "Status", style: "state", cell: ({ status }) => badge(status) },
    { title: "Severity", cell: severityOf },
    {
      title: "Targets", style: "name",
      cell: ({ targets }) => [...joined(targets.slice(0, 2).map(targetLink), ", "), targets.length > 2 && quiet(` +${targets.length - 2}`)],
    },
    { title: "Hits", style: "number", cell: ({ hits }) => count(hits) },
    { title: "First seen", style: "number", cell: ({ first_seen }) => ago(first_seen) },
    { title: "Last seen", style: "number", cell: ({ last_seen }) => ago(last_seen) },
  ];
  return table(columns.filter(({ title }) => withStatus || title !== "Status"), bugs, ({ id }) => id);
}

/** @param {Page} page */
export function bugsPage(page) {
  const status = page.query.get("status"), target = page.query.get("target");
  poll(page, 5, async (signal) => {
    const bugs = await api.bugs({ status, target_name: target, sort: "severity", ...paging(page) }, signal);
    patch(page.root,
      heading(target ? `Bugs of ${target}` : "Bugs", "Each bug once, however often it was hit. The open ones come first, and among them the most severe."),
      filters(page, "#/bugs", "status", ["new", "reported", "ignored", "fixed"]),
      bugs.length > 0 ? bugTable(bugs.slice(0, PAGE_SIZE))
        : page.query.toString() ? empty("No bug matches. ", h("a", { href: "#/bugs" }, "Show them all"), ".")
        : empty("No bugs yet. A campaign's finding appears here once triage has reproduced it."),
      pager(page, bugs, ["← First", "More →"]));
  });
}
