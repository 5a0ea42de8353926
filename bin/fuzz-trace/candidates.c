#include "candidates.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"

/* A thread with this much CPU time is busy. A sleeping one gets less from rounding to clock ticks and from
 * occasional wake-ups. */
#define BUSY_CPU (50 * MSEC)
#define SETTLED_CPU (500 * MSEC)
/* Enough for a loop that sleeps for a second or two to come round. */
#define SETTLED_ASLEEP (2500 * MSEC)

void candidates_done(Candidates *candidates) {
    for (size_t i = 0; i < candidates->count; i++)
        common_stack_done(&candidates->items[i].common);
}

/* These threads wake periodically in every run, hung or not. */
static bool is_engine_thread(const Backtrace *stack) {
    static const char *const marks[] = { "fuzzer::RssThread", "fuzzer::StartRssThread",
                                         "__sanitizer::BackgroundThread", "__tsan::BackgroundThread" };
    for (size_t i = 0; i < stack->count; i++) {
        const char *function = location_function(stack->frames[i].location);
        for (size_t mark = 0; function && mark < ARRAY_SIZE(marks); mark++)
            if (strstr(function, marks[mark]))
                return true;
    }
    return false;
}

/* Whether the stack is that of Go's scheduler or collector: it enters Go's runtime, which calls nothing
 * else. */
static bool is_go_runtime(const Backtrace *stack) {
    bool entered = false;
    for (size_t i = 0; i < stack->count; i++) {
        const char *function = location_function(stack->frames[i].location);
        const bool within = function && startswith(function, "runtime.");
        if (entered && !within)
            return false;
        entered = within;
    }
    return entered;
}

/* Whether the code is the program's own. The C library does not count, since even a blocked thread runs some
 * of it at each signal. Nor does code with no name, which may be a background thread's. */
static bool is_own_code(const Location *location) {
    const char *module = path_basename(location->module);
    return location_function(location) && !startswith(module, "libc.so") && !startswith(module, "libc-2.") &&
           !startswith(module, "libpthread") && !startswith(module, "ld-");
}

/* Whether the stack passes through a gap in a module's unwind tables, such as a stub in the PLT. There the
 * unwinder guesses the caller and skips a frame, which would then seem to have returned. Code with no tables
 * at all is accepted, since the guess is the same each time. */
static bool has_gap(const Backtrace *stack) {
    for (size_t i = 1; i < stack->count; i++) {
        const Location *location = stack->frames[i].location, *caller = stack->frames[i - 1].location;
        if (!location->unwindable && caller->unwindable &&
            (!location_function(location) || location->module == caller->module))
            return true;
    }
    return false;
}

static Candidate *find(Candidates *candidates, const Backtrace *sample) {
    for (size_t i = 0; i < candidates->count; i++)
        if (common_stack_matches(&candidates->items[i].common, sample))
            return &candidates->items[i];
    return NULL;
}

Candidate *candidates_add_sample(Candidates *candidates, const Backtrace *sample, bool at_breakpoint) {
    if (sample->count == 0 || has_gap(sample))
        return NULL;

    Candidate *candidate = find(candidates, sample);
    if (!candidate && candidates->count == CANDIDATES_MAX)
        return NULL;
    if (!candidate) {
        candidate = &candidates->items[candidates->count++];
        *candidate = (Candidate){ .common = common_stack_start(sample) };
    } else if (common_stack_add(&candidate->common, sample)) {
        candidate->stuck_cpu = candidate->stuck_asleep = 0;
    }
    candidate->background =
        is_engine_thread(&candidate->common.stack) || is_go_runtime(&candidate->common.stack);
    candidate->moving |= at_breakpoint && is_own_code(sample->frames[sample->count - 1].location);
    return candidate;
}

static bool is_likelier(const Candidate *a, const Candidate *b) {
    if (a->background != b->background)
        return b->background;
    if (MAX(a->cpu, b->cpu) >= BUSY_CPU)
        return a->cpu > b->cpu;
    if (a->moving != b->moving)
        return a->moving;
    return a->main && !b->main;
}

const Candidate *candidates_choose(const Candidates *candidates) {
    const Candidate *chosen = NULL;
    for (size_t i = 0; i < candidates->count; i++) {
        const Candidate *candidate = &candidates->items[i];
        if (!chosen || is_likelier(candidate, chosen))
            chosen = candidate;
    }
    return chosen;
}

void candidate_add_time(Candidate *candidate, int64_t cpu, int64_t asleep) {
    candidate->cpu += cpu;
    candidate->stuck_cpu += cpu;
    candidate->stuck_asleep += asleep;
}

bool candidate_is_settled(const Candidate *candidate) {
    return candidate->stuck_cpu >= SETTLED_CPU || candidate->stuck_asleep >= SETTLED_ASLEEP;
}
