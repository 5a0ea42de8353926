/* Private: every thread of a process tree, at one moment. Durations are in microseconds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef enum ThreadState {
    THREAD_ASLEEP,
    THREAD_RUNNABLE, /* on a CPU, waiting for one, or throttled */
    THREAD_STOPPED,  /* by a signal, a debugger or a freezer */
} ThreadState;

typedef struct ThreadSample {
    pid_t id;
    ThreadState state;
    int64_t ran;    /* on a CPU */
    int64_t waited; /* for a CPU; the kernel adds a wait only once it is over */
    int64_t sleeps; /* how often it has left the CPU by choice */
    int64_t owed;   /* waiting time that is not yet charged; negative if it was charged in advance */
} ThreadSample;

/* Start it as { 0 }, and free threads. */
typedef struct TreeSnapshot {
    ThreadSample *threads; /* sorted by id */
    size_t count;
    size_t capacity;
    int64_t cpu;             /* coarse, but with the threads and children that have ended */
    bool coarse_only;        /* some thread had no schedstat */
    int64_t root_start_time; /* tells root from a later process with its id */
} TreeSnapshot;

/* Overwrites the snapshot. Returns 0, -ESRCH if root has exited, or another negative errno. */
int fuzzwatch_snapshot_take(TreeSnapshot *snapshot, pid_t root, bool with_root);

const ThreadSample *fuzzwatch_snapshot_find(const TreeSnapshot *snapshot, pid_t id);
