/* A campaign in words, for people. The results are the caller's to free. */
#pragma once

#include "db/campaign.h"

/* One line, such as "running: 1.2M executions, 45.0k/s, 312 edges, 1 finding". */
char *campaign_describe(const Campaign *campaign);

/* Its state, or a closer word where that name would mislead: stopped or expired for one that is completed,
 * and resuming or restarting for one whose engine is being started. Not to be freed. */
const char *campaign_state_word(const Campaign *campaign);

/* Why it waits or has ended, and any warnings about it; may be empty. */
char *campaign_note(const Campaign *campaign);

/* The same in the stored words, which the API has published. */
char *campaign_stored_note(const Campaign *campaign);

/* The state's word and the note, as in "queued (waits for its turn)" or "stopped by olga". */
char *campaign_state_and_note(const Campaign *campaign);

/* To follow "started" or "stopped": "by olga", "from the dashboard". */
char *actor_describe(const char *actor);

/* "-" if it is not known. */
ShortText format_rate(double per_second);
ShortText format_age(int64_t time); /* "3m20s ago" */

/* The engine's count of edges, with "?" after one that may be inflated. */
ShortText format_edges(const Campaign *campaign);

/* A line that says why that count is missing or has a "?", or NULL. It is not to be freed. */
const char *edges_note(const Campaign *campaign);

/* A warning if that environment lets a sanitizer go on after a report, or else NULL. */
char *options_note(const Strv *env);
