/* What the kernel allows this process, on unified and on hybrid cgroups. */
#pragma once

#include <stdint.h>

/* ABSENT stands for no limit. */
typedef struct Limits {
    int64_t millicores;
    int64_t memory;
    int64_t tasks;
} Limits;

typedef enum CgroupReach {
    CGROUP_ALL,
    CGROUP_ABOVE_UNIT, /* leaves out the cgroup of a fuzz@ unit, if we are in one */
} CgroupReach;

/* The tightest limits of our cgroup and those above it. */
Limits cgroup_limits(CgroupReach reach);

/* How many processes of our cgroup were killed for want of memory, or ABSENT. */
int64_t cgroup_oom_kills(void);

/* The same for all cgroups together, even those that are gone. */
int64_t host_oom_kills(void);
