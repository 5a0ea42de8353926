/* A process and all its descendants, as /proc shows them. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

typedef struct Usage {
    int64_t cpu;    /* microseconds, with those of the children that were waited for */
    int64_t memory; /* the sum of the resident sets, in bytes */
} Usage;

/* Each takes the descendants of root, but not root. */
Usage tree_measure_below(pid_t root);
void tree_signal_below(pid_t root, int signal_number);

/* The same, including root. -ESRCH if root is not in /proc. */
int tree_measure(pid_t root, Usage *ret_usage);

/* The CPU time of RUSAGE_SELF, or of RUSAGE_CHILDREN: those that have been waited for. */
int64_t tree_cpu_of(int who);

/* From here on, the orphans of our descendants become our children, where they can be found and killed.
 * The children that we have already, such as the tee of a shell's >(tee log), are bystanders: no function
 * here measures, signals or kills them. A second call changes nothing. Returns 0 or a negative errno. */
int tree_adopt_orphans(void);

/* Undoes that, so that later orphans do not pile up here as zombies. */
void tree_stop_adopting(void);

/* Kills and waits for all our children but the count spared ones. While we adopt orphans, that ends all
 * their descendants too. */
void tree_kill_children(const pid_t *spared, size_t count);
