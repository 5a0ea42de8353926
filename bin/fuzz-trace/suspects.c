#include "suspects.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"

/* A thread with this much CPU time is busy. A sleeping one gets less from rounding to clock ticks and from
 * occasional wake-ups. */
#define BUSY_CPU (50 * MSEC)
#define SETTLED_CPU (500 * MSEC)
/* Enough for a loop that sleeps for a second or two to come round. */
#define SETTLED_ASLEEP (2500 * MSEC)

void suspects_done(Suspects *suspects) {
    for (size_t i = 0; i < suspects->count; i++)
        fold_done(&suspects->items[i].fold);
}

/* These threads wake periodically in every run, hung or not. */
static bool is_engine_thread(const Stack *stack) {
    static const char *const marks[] = { "fuzzer::RssThread", "fuzzer::StartRssThread",
                                         "__sanitizer::BackgroundThread", "__tsan::BackgroundThread" };
    for (size_t i = 0; i < stack->count; i++) {
        const char *function = site_function(stack->frames[i].site);
        for (size_t mark = 0; function && mark < ARRAY_SIZE(marks); mark++)
            if (strstr(function, marks[mark]))
                return true;
    }
    return false;
}

/* Whether the stack is that of Go's scheduler or collector: it enters Go's runtime, which calls nothing
 * else. */
static bool is_go_runtime(const Stack *stack) {
    bool entered = false;
    for (size_t i = 0; i < stack->count; i++) {
        const char *function = site_function(stack->frames[i].site);
        const bool within = function && startswith(function, "runtime.");
        if (entered && !within)
            return false;
        entered = within;
    }
    return entered;
}

/* Whether the code is the program's own. The C library does not count, since even a blocked thread runs some
 * of it at each signal. Nor does code with no name, which may be a background thread's. */
static bool is_own_code(const Site *site) {
    const char *module = path_basename(site->module);
    return site_function(site) && !startswith(module, "libc.so") && !startswith(module, "libc-2.") &&
           !startswith(module, "libpthread") && !startswith(module, "ld-");
}

/* Whether the stack passes through a gap in a module's unwind tables, such as a stub in the PLT. There the
 * unwinder guesses the caller and skips a frame, which would then seem to have returned. Code with no tables
 * at all is accepted, since the guess is the same each time. */
static bool has_gap(const Stack *stack) {
    for (size_t i = 1; i < stack->count; i++) {
        const Site *site = stack->frames[i].site, *caller = stack->frames[i - 1].site;
        if (!site->unwindable && caller->unwindable &&
            (!site_function(site) || site->module == caller->module))
            return true;
    }
    return false;
}

static Suspect *find(Suspects *suspects, const Stack *sample) {
    for (size_t i = 0; i < suspects->count; i++)
        if (fold_matches(&suspects->items[i].fold, sample))
            return &suspects->items[i];
    return NULL;
}

Suspect *suspects_add_sample(Suspects *suspects, const Stack *sample, bool at_breakpoint) {
    if (sample->count == 0 || has_gap(sample))
        return NULL;

    Suspect *suspect = find(suspects, sample);
    if (!suspect && suspects->count == SUSPECTS_MAX)
        return NULL;
    if (!suspect) {
        suspect = &suspects->items[suspects->count++];
        *suspect = (Suspect){ .fold = fold_start(sample) };
    } else if (fold_add(&suspect->fold, sample)) {
        suspect->stuck_cpu = suspect->stuck_asleep = 0;
    }
    suspect->background = is_engine_thread(&suspect->fold.stack) || is_go_runtime(&suspect->fold.stack);
    suspect->moving |= at_breakpoint && is_own_code(sample->frames[sample->count - 1].site);
    return suspect;
}

static bool is_likelier(const Suspect *a, const Suspect *b) {
    if (a->background != b->background)
        return b->background;
    if (MAX(a->cpu, b->cpu) >= BUSY_CPU)
        return a->cpu > b->cpu;
    if (a->moving != b->moving)
        return a->moving;
    return a->main && !b->main;
}

const Suspect *suspects_choose(const Suspects *suspects) {
    const Suspect *chosen = NULL;
    for (size_t i = 0; i < suspects->count; i++) {
        const Suspect *suspect = &suspects->items[i];
        if (!chosen || is_likelier(suspect, chosen))
            chosen = suspect;
    }
    return chosen;
}

void suspect_add_time(Suspect *suspect, int64_t cpu, int64_t asleep) {
    suspect->cpu += cpu;
    suspect->stuck_cpu += cpu;
    suspect->stuck_asleep += asleep;
}

bool suspect_is_settled(const Suspect *suspect) {
    return suspect->stuck_cpu >= SETTLED_CPU || suspect->stuck_asleep >= SETTLED_ASLEEP;
}
