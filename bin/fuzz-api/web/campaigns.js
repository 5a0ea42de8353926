// The list of campaigns.

import { api } from "./api.js";
import { noteOf, stateOf } from "./concerns.js";
import { h, patch } from "./dom.js";
import { edges } from "./figures.js";
import { count, date, duration } from "./format.js";
import { poll } from "./live.js";
import { PAGE_SIZE, badge, campaignLink, empty, filters, heading, pager, paging, speed, table, targetLink } from "./widgets.js";

/**
 * What follows the columns that name a campaign.
 * @type {Column<Campaign>[]}
 */
export const CAMPAIGN_COLUMNS = [
  { title: "State", style: "state", cell: (campaign) => badge(stateOf(campaign)) },
  { title: "Started", style: "date", cell: ({ created_at }) => date(created_at) },
  { title: "Ran", style: "number", cell: ({ run_seconds }) => duration(run_seconds) },
  { title: "Speed", style: "number", cell: speed },
  { title: "Edges", style: "number", cell: edges },
  { title: "Findings", style: "number", cell: ({ crash_count }) => h("span", { class: crash_count ? "broken" : "quiet" }, count(crash_count)) },
];

/** @type {Column<Campaign>} */
export const NOTE_COLUMN = {
  title: "Note", style: "note brief",
  cell: (campaign) => noteOf(campaign) && h("span", { class: "quiet", title: noteOf(campaign) }, noteOf(campaign)),
};

/** @param {Page} page */
export function campaignsPage(page) {
  poll(page, 5, async (signal) => {
    const campaigns = await api.campaigns({ state: page.query.get("state"), ...paging(page) }, signal);
    patch(page.root,
      heading("Campaigns", "The newest first."),
      filters(page, "#/campaigns", "state", ["running", "queued", "paused", "completed", "failed"], { completed: "completed or stopped" }),
      campaigns.length > 0
        ? table([
          { title: "Campaign", style: "name", cell: ({ id, target }) => [campaignLink(id), " ", targetLink(target)] },
          ...CAMPAIGN_COLUMNS, NOTE_COLUMN,
        ], campaigns.slice(0, PAGE_SIZE), ({ id }) => id)
        : page.query.toString() ? empty("No campaign matches. ", h("a", { href: "#/campaigns" }, "Show them all"), ".")
        : empty("No campaigns yet. Start one from the ", h("a", { href: "#/" }, "overview"), "."),
      pager(page, campaigns));
  });
}
