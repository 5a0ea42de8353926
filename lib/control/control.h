/* What an operator does to campaigns. fuzzctl and fuzz-api both go through these functions. */
#pragma once

#include "db/campaign.h"
#include "manager/manager.h"
#include "target/target.h"

/* The slice that campaigns get when they are started together and do not all fit. */
#define DEFAULT_SLICE (10 * MINUTE)

typedef struct Control {
    const ConfigChoice *choice;
    const Config *config;
    Db *db;
    Manager *manager; /* may be NULL, except to start a unit */
    const char *actor;
} Control;

typedef struct QueueOptions {
    const Settings *overrides;
    int64_t until;
    const char *instance; /* for a campaign that no unit runs; NULL takes the target's first free one */
    const Strv *command;  /* of a target that no source lists; may be NULL */
} QueueOptions;

/* Queues a campaign, and lays the overrides over target->settings. -E2BIG if it could never fit. */
int control_queue(const Control *control, Target *target, const QueueOptions *options, int64_t *ret_id,
                  Error *error);

/* control_start() starts a queued campaign's unit, and fails the campaign if it cannot.
 * control_await_start() waits until the launcher has the campaign queued or running. They are two calls so
 * that many campaigns can start at the same time. */
int control_start(const Control *control, int64_t id, Error *error);
int control_await_start(const Control *control, int64_t id, Campaign *campaign, Error *error);

enum {
    STOP_UNRECORDED = 1
};

/* After campaign_request(): waits until the campaign has stopped and left nothing, or has paused.
 * STOP_UNRECORDED if its engine is gone, but the state is such that its end cannot be recorded yet. */
int control_await_stop(const Control *control, int64_t id, Campaign *campaign, Error *error);
int control_await_pause(const Control *control, int64_t id, Campaign *campaign, Error *error);

/* Stops an instance's campaign without the database, and waits until its engine is gone. The stop is recorded
 * once that can be done; see health/stop-note.h. id is ABSENT if the campaign is not known. */
int control_stop_unrecorded(const Control *control, const char *instance, int64_t id, Error *error);

/* -EALREADY unless it is paused, or about to be. */
int control_resume(const Control *control, int64_t id, Error *error);

/* Whether a launcher, or the fuzzctl run that will start one, is alive for it. */
bool control_has_launcher(const Control *control, const Campaign *campaign);

/* Ends a campaign that has no launcher, and clears up after it. */
int control_end_abandoned(const Control *control, const Campaign *campaign, Error *error);
