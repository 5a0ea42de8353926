/* fuzzwatch: has a process tree hung, or was it only kept from running? See fuzzwatch(3).
 *
 *     r = fuzzwatch_new(pid, budget, 0, &watch);
 *     while (!finished && (r = fuzzwatch_check(watch)) == FUZZWATCH_CONTINUE)
 *         finished = poll(fds, count, fuzzwatch_timeout(watch)) > 0;
 *     fuzzwatch_free(watch);
 *
 * Durations are in microseconds, and failures are negative errnos. The library only reads /proc
 * and /sys: it prints nothing, starts no thread, and neither sends nor handles a signal. A watch is
 * for one thread at a time. */
#ifndef FUZZWATCH_H
#define FUZZWATCH_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The smallest budget. Below it, the kernel's accounting is too coarse to judge by. */
#define FUZZWATCH_BUDGET_MIN 250000

/* Holds any text of fuzzwatch_format(). */
#define FUZZWATCH_TEXT_MAX 192

/* A flag: leaves the root itself out. For a subreaper that watches all it has started. */
#define FUZZWATCH_BELOW_ROOT 1U

enum {
    FUZZWATCH_CONTINUE = 0,
    FUZZWATCH_HUNG = 1,
    FUZZWATCH_INCONCLUSIVE = 2
};

typedef struct Fuzzwatch Fuzzwatch;

/* The layout is fixed for good. */
typedef struct FuzzwatchReport {
    int64_t wall;          /* since fuzzwatch_new() */
    int64_t scheduled;     /* the part of wall that was spent running, or asleep by choice */
    int64_t lost;          /* the rest: waiting for a CPU, throttled, stopped, frozen or unseen */
    int64_t longest_stall; /* the longest stretch of lost time */
    int64_t cpu;           /* summed over all threads; near zero in a deadlock */
} FuzzwatchReport;

/* Starts to watch root and its descendants. Root may be any process that /proc shows, the caller
 * too. Returns 0, -ESRCH, -ERANGE for a budget below the floor, -EINVAL or another errno. */
int fuzzwatch_new(pid_t root, int64_t budget, unsigned flags, Fuzzwatch **ret_watch);

/* Accepts NULL, and returns NULL. */
Fuzzwatch *fuzzwatch_free(Fuzzwatch *watch);

/* The milliseconds until fuzzwatch_check() is due, as poll() takes them: 0 to 100. */
int fuzzwatch_timeout(const Fuzzwatch *watch);

/* Returns the verdict; hung and inconclusive are final. An early call costs one look at the clock.
 * After a late one, time in which the tree used no CPU is lost, since it may have been frozen.
 * -ESRCH, also final, means that root has exited. After any other errno, one may call again. */
int fuzzwatch_check(Fuzzwatch *watch);

/* The account up to now, or up to the final answer of fuzzwatch_check(). */
void fuzzwatch_report(Fuzzwatch *watch, FuzzwatchReport *ret_report);

/* Writes the report as one line without a newline. Truncates and returns as snprintf() does. */
int fuzzwatch_format(const FuzzwatchReport *report, char *text, size_t size);

/* The rule alone, a pure function. The caps are a budget of scheduled time and four budgets of
 * wall time. At either, the verdict is inconclusive if half of wall or more was lost, else hung. */
int fuzzwatch_verdict(int64_t budget, int64_t wall, int64_t lost);

/* "continue", "hung" or "inconclusive"; NULL for anything else. */
const char *fuzzwatch_verdict_name(int verdict);

#ifdef __cplusplus
}
#endif

#endif
