/* A process and all its descendants, as /proc shows them. */
#pragma once

#include <stdint.h>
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

/* Returns how many children we have. The caller frees the array. */
size_t tree_list_children(pid_t **ret_pids);

/* Kills and waits for all our children but the count spared ones. In a subreaper, that ends all their
 * descendants too. */
void tree_kill_children(const pid_t *spared, size_t count);
