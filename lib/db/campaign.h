/* The table campaign: one target's fuzzing from a start to an end, over any number of attempts.
 * A number that is not known or not set is ABSENT. db/change.h changes a campaign's state, and
 * db/standing.h its scheduler's columns. */
#pragma once

#include "config/settings.h"
#include "db/db.h"
#include "event/edges.h"
#include "policy/yield.h"

typedef struct Campaign {
    int64_t id;
    char *target;
    char *instance; /* no two live campaigns share one */
    char *runner;
    char *overrides; /* the settings that it was started with, for campaign_overrides() */
    char *command;   /* of a target that no source lists, for campaign_command() */
    int64_t until;

    /* Its settings as they last stood. */
    int64_t millicores;
    int64_t memory;
    int64_t priority;
    int64_t retries;
    bool keep_going;
    bool supervised; /* by a unit, and not by fuzzctl run */
    int64_t duration;
    int64_t slice;

    State state;
    State starts_from;  /* while it is restarting or starting: its state before that */
    Reason exit_reason; /* once it has ended */
    char *detail;       /* of the last move */
    char *waiting;      /* why it is still queued */
    Request request;
    bool claimed; /* a launcher has taken it on */
    bool held;    /* its launcher waits for something other than the budget */

    /* Its standing with the scheduler; policy/standing.h explains it. */
    bool reserved;
    bool enforced; /* the kernel holds it to its reservation */
    int64_t ticket;
    int64_t share;
    int64_t turns;
    int64_t turn_time;
    int64_t admitted_share;
    double weight;

    /* As its launcher has last told; see Outlook. */
    Trend trend;
    double yield;
    int64_t build_age;
    int64_t dying_on;
    char *variant_problem;

    double portion; /* of the budget's CPUs that the policy yield means it to have, from 0 to 1 */

    char *started_by;
    char *stopped_by;
    char *requested_by;
    int64_t created_at;
    int64_t changed_at;
    int64_t started_at; /* when it first ran */
    int64_t ended_at;

    int64_t attempt_count;
    int64_t retry_count;
    int64_t crash_count;
    int64_t unsaved_reports; /* sanitizer reports after which the engine went on, and saved no input */

    /* As the launcher measures them. */
    int64_t run_time;
    int64_t cpu_time;
    int64_t memory_used;
    int64_t peak_memory;
    int64_t rss_limit; /* the engine's own, for all its workers together */

    /* As the engine reports them. */
    int64_t executions;
    double exec_per_second;
    int64_t coverage_edges;
    EdgesCaveat edges_caveat;
    int64_t features;
    int64_t corpus_inputs;
    int64_t corpus_bytes;
    int64_t peak_rss_bytes;
    int64_t last_status_at;
    int64_t last_find_at;
    char *coverage_variant; /* the one that counted those edges, features and inputs; or NULL */

    /* As db/survey.h has them; each NULL or ABSENT unless it is differential. */
    char *loaded_modules; /* a JSON array of names */
    char *module_shares;  /* a JSON array */
    char *module_problem;
    int64_t surveyed_at;
    char *survey_stamp;
    int64_t survey_run_time;

    /* As db/measurement.h last had them. */
    int64_t measured_at;
    int64_t measured_edges;
    int64_t total_edges;
    int64_t unseen_counters;
    int64_t measured_functions;
    int64_t total_functions;
    bool reach_known; /* the table reach holds those functions */

    int64_t mirrored; /* the last crash that was copied to where the target's own project expects it */
} Campaign;

typedef LIST_OF(Campaign) CampaignList;

void campaign_done(Campaign *campaign);
void campaign_list_done(CampaignList *list);
json_t *campaign_to_json(const Campaign *campaign);

/* Executions for each second of run time; ABSENT if either is unknown. */
double campaign_mean_rate(const Campaign *campaign);
Settings campaign_overrides(const Campaign *campaign);

/* Appends the working directory and then the command's words; nothing for a configured target. */
void campaign_command(const Campaign *campaign, Strv *words);

typedef struct NewCampaign {
    const char *target;
    const char *instance;
    const char *runner;
    bool supervised;
    const Settings *overrides;
    const Settings *settings;
    int64_t until;
    const char *actor;
    const Strv *command; /* which runs in the current directory; may be NULL or empty */
} NewCampaign;

/* Queues a campaign. -EEXIST if its instance is taken. */
int campaign_create(Db *db, const NewCampaign *wanted, int64_t *ret_id);

/* 0, or -ENOENT. */
int campaign_exists(Db *db, int64_t id);

/* Each replaces *campaign, which is { 0 } or was read before. */
int campaign_get(Db *db, int64_t id, Campaign *campaign);
int campaign_get_command(Db *db, int64_t id, Campaign *campaign); /* only command and overrides */
int campaign_get_by_instance(Db *db, const char *instance, Campaign *campaign); /* the newest */
int campaign_get_by_target(Db *db, const char *target, Campaign *campaign); /* a live one, else the newest */

/* By what a user has typed: an id, an instance with its suffix, or a target. */
int campaign_get_by_word(Db *db, const char *word, Campaign *campaign);

/* A field that is NULL or ABSENT does not filter. */
typedef struct CampaignFilter {
    const char *target;
    const char *state;
    int64_t limit;
} CampaignFilter;

int campaign_list(Db *db, const CampaignFilter *filter, CampaignList *list); /* newest first */
int campaign_list_live(Db *db, CampaignList *list);                          /* oldest first */

/* As campaign_list(), for those with ids below before, which may be ABSENT. */
int campaign_list_before(Db *db, const CampaignFilter *filter, int64_t before, CampaignList *list);
int campaign_count_ended(Db *db, int64_t *ret_completed, int64_t *ret_failed);

/* The live campaigns, and the newest of each target that has none; by target. */
int campaign_list_current(Db *db, CampaignList *list);

/* Up to limit of the target's campaigns that have module_shares, the latest survey first. */
int campaign_list_surveyed(Db *db, const char *target, int64_t limit, CampaignList *list);

/* Up to limit campaigns that ended before a time and are not yet marked as pruned. */
int campaign_list_prunable(Db *db, int64_t before, int64_t limit, CampaignList *list);
int campaign_set_pruned(Db *db, int64_t id);

/* For the launcher. campaign_claim() also stores the settings and lifts a hold. campaign_hold() keeps a
 * queued campaign from being admitted. */
int campaign_claim(Db *db, int64_t id, const char *runner, const Settings *settings);
int campaign_set_overrides(Db *db, int64_t id, const Settings *overrides);
int campaign_hold(Db *db, int64_t id, const char *why);
int campaign_set_enforced(Db *db, int64_t id, bool enforced);
int campaign_set_mirrored(Db *db, int64_t id, int64_t crash_id);

/* What the policy makes of a campaign's target. */
typedef struct Outlook {
    Trend trend;
    double yield;                /* edges for each CPU-second, or ABSENT */
    int64_t build_age;           /* the CPU time that its present programs have had */
    int64_t dying_on;            /* a bug's id, or ABSENT */
    const char *variant_problem; /* names the variants that are left out; or NULL */
} Outlook;

int campaign_set_outlook(Db *db, int64_t id, const Outlook *outlook);

/* For budgetd. why may be NULL. */
int campaign_set_portion(Db *db, int64_t id, double portion);
int campaign_set_waiting(Db *db, int64_t id, const char *why);

/* Leaves a request for the launcher unless a stronger one stands. REQUEST_NONE withdraws a pause. */
int campaign_request(Db *db, int64_t id, Request request, const char *actor);

/* What a status event says. */
typedef struct CampaignStatus {
    int64_t time;
    int64_t executions;
    double exec_per_second;
    int64_t coverage_edges;
    int64_t features;
    int64_t corpus_inputs;
    int64_t corpus_bytes;
    int64_t peak_rss_bytes;
    int64_t last_find_at;
    const char *coverage_variant;
    bool edges_uncounted; /* so the last count is out of date, and is forgotten */
} CampaignStatus;

/* Stores a status, and returns whether it was newer than the stored one. One with fewer executions is
 * ignored, but for its peak of memory. A coverage of 0, which fork mode reports as it starts, does not
 * replace a known one. */
int campaign_set_status(Db *db, int64_t id, const CampaignStatus *status);
