/* Where things lie in the state directory, and what instances are called.
 * Strings are the caller's to free. */
#pragma once

#include <stdint.h>

/* In the state directory. */
#define DATABASE_FILE "fuzzpipe.db"
#define DATABASE_DAMAGED "damaged"      /* is there once a program has met damage in the database */
#define DATABASE_BACKUP "last-good.db"  /* the copy that fuzz-health keeps */
#define DATABASE_LOST "lost-history.db" /* that copy, once the database has been removed and begun anew */
#define CAMPAIGNS "campaigns"
#define FINDINGS "findings"
#define BUDGET_BELL "budgetd.bell"
#define TRIAGE_BELL "triaged.bell"
#define NOTIFY_BELL "notifyd.bell"
#define BISECT_BELL "fuzz-bisect.bell"
#define STAGING "staging" /* a directory for each replay, locked while it runs */
#define REPRODUCERS "reproducers"
#define COVERAGE_REPORTS "coverage" /* a directory for each target */

/* In a campaign's directory. */
#define CAMPAIGN_ARTIFACTS "artifacts"
#define CAMPAIGN_REPORTS "reports" /* the output of fork workers that failed, each named as its artifact */
#define CAMPAIGN_LOG "engine.log"
#define CAMPAIGN_OLD_LOG "engine.log.1"
#define CAMPAIGN_BELL "bell"
#define CAMPAIGN_TARGET "target" /* holds its name, in case the row is lost */
#define CAMPAIGN_TMP "tmp"
#define CAMPAIGN_WORK "engine"
#define CAMPAIGN_DICTIONARY "dictionary" /* that we have made from the target's program */
#define CAMPAIGN_HARVEST "harvest"
#define CAMPAIGN_RELOAD "reload" /* while it is there, the engine has not seen a change to its corpus */
#define CAMPAIGN_TOTALS "fuzzlog2prom.state"

/* STATE/campaigns/ID/name; "" gives the directory. */
char *layout_campaign(const char *state, int64_t id, const char *name);

/* The campaign in whose directory the absolute path lies, or ABSENT. */
int64_t layout_campaign_of(const char *state, const char *path);

char *layout_corpus(const char *state, const char *target);    /* the one that engines add to */
char *layout_published(const char *state, const char *target); /* the last that was published */
char *layout_aside(const char *state, const char *target);     /* inputs that crash every start */
char *layout_findings(const char *state, const char *target);  /* artifacts of no campaign */
char *layout_coverage(const char *state, const char *target);  /* its latest report */

/* STATE/marks/TARGET/name: a note of work that need not be done again. Any may be removed. */
#define MARK_SEEDED "seeded"
#define MARK_IMPORTED "imported" /* the corpus has had inputs from elsewhere */
#define MARK_CHECKED ".checked"  /* after the name of a variant */
char *layout_mark(const char *state, const char *target, const char *name);

/* An instance is TARGET or TARGET:SUFFIX. Returns the target, or NULL if it is malformed. */
char *instance_target(const char *instance);
char *instance_unit(const char *instance);
