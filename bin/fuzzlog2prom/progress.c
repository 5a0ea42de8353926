#include "progress.h"

#include "cli/cli.h"

static void add_known(int64_t *sum, int64_t value) {
    if (value >= 0)
        *sum = MAX(*sum, 0) + MIN(value, COUNT_MAX);
}

static void describe(Buffer *line, int64_t count, const char *unit) {
    if (count >= 0)
        buffer_printf(line, "%s%s%s", line->size > 0 ? ", " : "", format_count(count).text, unit);
}

char *progress_format(const FuzzerSet *fuzzers) {
    int64_t targets = 0, executions = ABSENT, rate = ABSENT, edges = ABSENT, inputs = ABSENT, failures = 0;
    for (size_t i = 0; i < fuzzers->count; i++) {
        const Figures *figures = &fuzzers->items[i]->totals.shown;
        targets += fuzzers->items[i]->engine != NULL;
        add_known(&executions, figures->counters[COUNTER_EXECUTIONS]);
        add_known(&rate, figures->gauges[GAUGE_RATE]);
        add_known(&edges, figures->gauges[GAUGE_EDGES]);
        add_known(&inputs, figures->gauges[GAUGE_CORPUS_INPUTS]);
        for (Kind kind = 0; kind < KIND_COUNT; kind++)
            add_known(&failures, figures->counters[kind]);
    }

    Buffer line = { 0 };
    describe(&line, targets > 1 ? targets : ABSENT, " targets");
    describe(&line, executions, " executions");
    describe(&line, rate >= 0 ? (rate + RATE_UNIT / 2) / RATE_UNIT : ABSENT, "/s");
    describe(&line, edges, " edges");
    describe(&line, inputs, " inputs");
    if (failures > 0)
        describe(&line, failures, failures == 1 ? " failure" : " failures");
    if (line.size == 0)
        buffer_puts(&line, "waiting for a status line");
    return buffer_take(&line);
}

bool progress_warn_if_none(const FuzzerSet *fuzzers, const Tail *tail, bool ended) {
    const LogEngine *engine = NULL;
    for (size_t i = 0; i < fuzzers->count; i++) {
        if (fuzzers->items[i]->totals.shown.gauges[GAUGE_LAST_STATUS] >= 0)
            return false;
        engine = engine ? engine : fuzzers->items[i]->engine;
    }

    const char *advice = engine ? engine->advice : NULL;
    if (engine && !advice && !ended)
        return false;
    log_warning("no status line %s; %s", ended ? "came" : "has come yet",
                advice ? advice : "most fuzzers write to standard error, so put 2>&1 before the pipe");
    AUTO_FREE char *last = tail_last_line(tail);
    if (last)
        log_warning("the last line read was: %s", last);
    return true;
}
