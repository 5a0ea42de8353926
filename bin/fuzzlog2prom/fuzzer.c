#include "fuzzer.h"

Fuzzer *fuzzer_new(Span key, Buffer *events) {
    Fuzzer *fuzzer = xcalloc(1, sizeof *fuzzer);
    fuzzer->key = xstrndup(key.at, span_size(key));
    fuzzer->key_size = strlen(fuzzer->key);
    fuzzer->origin = (EventOrigin){ .campaign_id = ABSENT, .attempt = ABSENT };
    fuzzer->events = events;
    totals_init(&fuzzer->totals);
    fuzzer->sent = fuzzer->totals.shown;
    return fuzzer;
}

void fuzzer_free(Fuzzer *fuzzer) {
    if (!fuzzer)
        return;
    failure_clear(&fuzzer->failure);
    free(fuzzer->key);
    free(fuzzer->name);
    free(fuzzer->coverage_variant);
    free(fuzzer);
}

void fuzzer_send(Fuzzer *fuzzer, json_t *event) {
    if (fuzzer->events) {
        AUTO_FREE char *line = json_format(event);
        buffer_printf(fuzzer->events, "%s\n", line);
    }
    json_decref(event);
}

static void close_failure(Fuzzer *fuzzer) {
    if (fuzzer->events && fuzzer->failure.count > 0)
        fuzzer_send(fuzzer, failure_event(&fuzzer->failure, fuzzer->failure_time, &fuzzer->origin));
    failure_clear(&fuzzer->failure);
}

static void add_to_report(Fuzzer *fuzzer, const LogLine *line) {
    if (fuzzer->events)
        failure_add_line(&fuzzer->failure, line->text);
}

void fuzzer_open_failure(Fuzzer *fuzzer, const LogLine *line, Kind kind, size_t context_size) {
    Totals *totals = &fuzzer->totals;
    if (fuzzer->failure.state != FAILURE_NONE)
        close_failure(fuzzer);

    /* When only the tail of a log is read again, no banner shows that the run is a known one. The
     * timestamps can still show that this failure has been counted. */
    const bool repeated = fuzzer->rereading && line->moment.time <= fuzzer->failure_time &&
                          totals->run[kind] > 0 &&
                          totals->before[kind] + totals->run[kind] == totals->shown.counters[kind];
    const int64_t count = repeated ? 0 : totals_reach(totals, kind, totals->run[kind] + 1);
    failure_open(&fuzzer->failure, kind, count, context_size);
    if (count > 0) {
        fuzzer->failure_time = line->moment.time;
        fuzzer->rereading = false;
    }
}

void fuzzer_count_failures(Fuzzer *fuzzer, const LogLine *line, Kind kind, int64_t count) {
    const int64_t rise = totals_reach(&fuzzer->totals, kind, count);
    if (rise == 0)
        return;
    close_failure(fuzzer);
    failure_open(&fuzzer->failure, kind, rise, 0);
    fuzzer->failure.summary = xasprintf("%s, counted by the engine without a report", kind_name(kind));
    fuzzer->failure_time = line->moment.time;
    add_to_report(fuzzer, line);
    close_failure(fuzzer);
}

static LineRole try_engines(Fuzzer *fuzzer, const LogLine *line) {
    /* The last engine to match goes first, since only it knows whether the line is a dump of an input. */
    LineRole role = fuzzer->engine ? fuzzer->engine->read(fuzzer, line) : LINE_FOREIGN;
    for (const LogEngine *engine = log_engines; engine->name && role == LINE_FOREIGN; engine++)
        if (engine != fuzzer->engine && (role = engine->read(fuzzer, line)) != LINE_FOREIGN)
            fuzzer->engine = engine;

    fuzzer_flush(fuzzer, FLUSH_READ);
    fuzzer->engine_is_certain =
        role != LINE_FOREIGN && (fuzzer->totals.identity >= 0 || fuzzer->totals.run[COUNTER_EXECUTIONS] > 0);
    return role;
}

bool fuzzer_read(Fuzzer *fuzzer, const LogLine *line) {
    LogFailure *failure = &fuzzer->failure;
    if (failure->state == FAILURE_COMPLETE) {
        /* libFuzzer may add this line to a report that already looks complete. */
        const bool belongs = span_starts(line->text, "Base64: ");
        if (belongs)
            add_to_report(fuzzer, line);
        close_failure(fuzzer);
        if (belongs)
            return true;
    }
    if (moment_is_stamped(line->moment) && line->moment.time < fuzzer->failure_time)
        fuzzer->rereading = true;

    const LineRole role =
        fuzzer->engine_is_certain ? fuzzer->engine->read(fuzzer, line) : try_engines(fuzzer, line);
    fuzzer->unparsed += role == LINE_FOREIGN && failure->state == FAILURE_NONE;
    if (role != LINE_PROGRESS)
        add_to_report(fuzzer, line);
    else if (failure->state != FAILURE_NONE || failure->recent.size > 0 || failure->summary)
        close_failure(fuzzer);
    return role != LINE_FOREIGN;
}

void fuzzer_flush(Fuzzer *fuzzer, Flush why) {
    if (fuzzer->engine && fuzzer->engine->flush)
        fuzzer->engine->flush(fuzzer, why);
    /* An open report waits, since a symbolizer can take many seconds over one stack. */
    if (why == FLUSH_END || (why == FLUSH_TICK && fuzzer->failure.state == FAILURE_COMPLETE))
        close_failure(fuzzer);
}

void fuzzer_restart(Fuzzer *fuzzer) {
    fuzzer_flush(fuzzer, FLUSH_END);
    totals_restart(&fuzzer->totals);
    fuzzer->parser = (ParserState){ 0 };
    fuzzer->engine_is_certain = false;
}
