/* An engine that fails on a full disk is not to blame, unless it keeps filling that disk itself. */
#include "base/text.h"
#include "budget/budget.h"
#include "launch.h"

/* For how long a full disk excuses a failure. In fork mode, libFuzzer may learn of a failed write only
 * when a worker's job ends, which takes up to five minutes. */
#define EXCUSE_PERIOD (10 * MINUTE)

enum {
    EXCUSES_IN_A_ROW = 5
};

void disk_look(const Launch *launch, Result *result) {
    if (disk_is_full(launch->config.state))
        result->excused_until = time_monotonic() + EXCUSE_PERIOD;
}

bool disk_excuse(const Launch *launch, const Result *result, char **detail) {
    CLEANUP(attempt_list_done) AttemptList latest = { 0 };
    int excused = 0;

    if (time_monotonic() >= result->excused_until)
        return false;
    /* One more, since the list ends with the present attempt. */
    (void) attempt_list(launch->db, launch->campaign.id, EXCUSES_IN_A_ROW + 1, &latest);
    LIST_FOREACH (attempt, &latest)
        excused += attempt->disk_was_full;
    if (excused >= EXCUSES_IN_A_ROW)
        return false;
    str_replace(detail, xasprintf("the disk was full%s%s", *detail ? "; " : "", *detail ?: ""));
    return true;
}
