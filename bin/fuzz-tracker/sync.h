/* Bringing one issue up to date with its bug. Each step is stored before the next, and can be repeated. */
#pragma once

#include "client.h"
#include "db/bug.h"
#include "db/issue.h"

typedef struct Sync {
    const Config *config;
    Db *db;
    Client *client;
    bool is_asked; /* by a person, so nothing waits for triage or bisection */
    bool discloses;

    Bug bug;
    Issue issue;
} Sync;

void sync_done(Sync *sync);

/* Returns 0, or a negative errno with the reason in the client. Beside the client's own, those are:
 *
 *     -EINPROGRESS  it is too early to go on; issue.due_at says until when
 *     -EDQUOT       the hour's issues have been filed; likewise
 *     -EPERM        it is not to be filed there */
int sync_bug(Sync *sync, int64_t bug_id);
