#include "suspects.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"

/* More than rounding to clock ticks, or a wake-up now and then, gives a thread that sleeps. */
#define BUSY_CPU (50 * MSEC)
#define SETTLED_CPU (500 * MSEC)
/* Enough for a loop that sleeps for a second or two to come round. */
#define SETTLED_ASLEEP (2500 * MSEC)

void suspects_done(Suspects *suspects) {
    for (size_t i = 0; i < suspects->count; i++)
        fold_done(&suspects->items[i].fold);
}

/* These wake for ever, in every run. */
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

/* Go's scheduler and collector: the runtime, which has called nothing else. */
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

/* A thread that waits for ever still runs some of the C library at each signal. Code with no name may be
 * that of a background thread. */
static bool is_own_code(const Site *site) {
    const char *module = path_basename(site->module);
    return site_function(site) && !startswith(module, "libc.so") && !startswith(module, "libc-2.") &&
           !startswith(module, "libpthread") && !startswith(module, "ld-");
}

/* Where a module's tables leave a gap, as for a stub in the PLT, the guess at the caller skips a frame, which
 * would seem to have returned. Code with no tables at all is at least always guessed alike. */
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
