/* An engine that fails on a full disk is not to blame, unless it keeps filling that disk itself. */
#include "base/text.h"
#include "budget/budget.h"
#include "launch.h"

/* A file system may refuse a write while it still shows some blocks as free. */
#define FULL_BELOW MIB
/* A fork parent may learn of a failed write only when a job of five minutes has ended. */
#define AFTERMATH (10 * MINUTE)
#define EXCUSE "the disk was full"

enum {
    EXCUSES_IN_A_ROW = 5
};

void disk_look(const Launch *launch, Result *result) {
    const int64_t space = disk_free(launch->config.state);
    if (space != ABSENT && space < FULL_BELOW)
        result->excused_until = time_monotonic() + AFTERMATH;
}

bool disk_excuse(const Launch *launch, const Result *result, char **detail) {
    CLEANUP(attempt_list_done) AttemptList latest = { 0 };
    int excused = 0;

    if (time_monotonic() >= result->excused_until)
        return false;
    /* The last of them is this one. */
    (void) attempt_list(launch->db, launch->campaign.id, EXCUSES_IN_A_ROW + 1, &latest);
    LIST_FOREACH (attempt, &latest)
        excused += attempt->detail && startswith(attempt->detail, EXCUSE);
    if (excused >= EXCUSES_IN_A_ROW)
        return false;
    str_replace(detail, xasprintf(EXCUSE "; %s", *detail));
    return true;
}
