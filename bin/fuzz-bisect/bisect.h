/* One bisection, from the bug to the stored answer. */
#pragma once

#include "control/daemon.h"
#include "db/bisection.h"

typedef struct Task {
    int64_t bug_id;
    bool is_for_fix;
    const char *from; /* the revision to search back from, or NULL */

    int64_t builds; /* how many it has taken */
} Task;

/* -EINVAL if the source or its history does not allow it, -ECANCELED after a signal, and -EAGAIN or -EBUSY if
 * the host is too busy. */
int bisect(Daemon *daemon, Task *task, Error *error);
