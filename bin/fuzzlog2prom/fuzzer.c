#include "fuzzer.h"

Fuzzer *fuzzer_new(Span key, Buffer *events) {
    Fuzzer *fuzzer = xcalloc(1, sizeof *fuzzer);
    fuzzer->key = xstrndup(key.at, span_size(key));
    fuzzer->key_size = strlen(fuzzer->key);
    fuzzer->origin = (EventOrigin){ .campaign_id = ABSENT, .attempt = ABSENT };
    fuzzer->events = events;
    tally_init(&fuzzer->tally);
    fuzzer->sent = fuzzer->tally.shown;
    return fuzzer;
}

void fuzzer_free(Fuzzer *fuzzer) {
    if (!fuzzer)
        return;
    failure_clear(&fuzzer->failure);
    free(fuzzer->key);
    free(fuzzer->name);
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

static void add_to_report(Fuzzer *fuzzer, const Line *line) {
    if (fuzzer->events)
        failure_add_line(&fuzzer->failure, line->text);
}

void fuzzer_open_failure(Fuzzer *fuzzer, const Line *line, Kind kind, size_t context_size) {
    Tally *tally = &fuzzer->tally;
    if (fuzzer->failure.state != FAILURE_NONE)
        close_failure(fuzzer);

    /* The tail of a log, read again, has no start of a run to know it by; but it may have stamps. */
    const bool repeated = fuzzer->failure_passed && line->moment.time <= fuzzer->failure_time &&
                          tally->run[kind] > 0 &&
                          tally->before[kind] + tally->run[kind] == tally->shown.counters[kind];
    const int64_t count = repeated ? 0 : tally_reach(tally, kind, tally->run[kind] + 1);
    failure_open(&fuzzer->failure, kind, count, context_size);
    if (count > 0) {
        fuzzer->failure_time = line->moment.time;
        fuzzer->failure_passed = false;
    }
}

void fuzzer_count_failures(Fuzzer *fuzzer, const Line *line, Kind kind, int64_t count) {
    const int64_t rise = tally_reach(&fuzzer->tally, kind, count);
    if (rise == 0)
        return;
    close_failure(fuzzer);
    failure_open(&fuzzer->failure, kind, rise, 0);
    fuzzer->failure.summary = xasprintf("%s, counted by the engine without a report", kind_name(kind));
    fuzzer->failure_time = line->moment.time;
    add_to_report(fuzzer, line);
    close_failure(fuzzer);
}

static LineRole try_engines(Fuzzer *fuzzer, const Line *line) {
    /* The likeliest goes first, since only it knows where a line is data. */
    LineRole role = fuzzer->engine ? fuzzer->engine->read(fuzzer, line) : LINE_FOREIGN;
    for (const LogEngine *engine = log_engines; engine->name && role == LINE_FOREIGN; engine++)
        if (engine != fuzzer->engine && (role = engine->read(fuzzer, line)) != LINE_FOREIGN)
            fuzzer->engine = engine;

    fuzzer_flush(fuzzer, FLUSH_READ);
    fuzzer->certain =
        role != LINE_FOREIGN && (fuzzer->tally.identity >= 0 || fuzzer->tally.run[COUNTER_EXECUTIONS] > 0);
    return role;
}

bool fuzzer_read(Fuzzer *fuzzer, const Line *line) {
    Failure *failure = &fuzzer->failure;
    if (failure->state == FAILURE_COMPLETE) {
        /* libFuzzer adds this to a report, or does not, after its last sure sign. */
        const bool belongs = span_starts(line->text, "Base64: ");
        if (belongs)
            add_to_report(fuzzer, line);
        close_failure(fuzzer);
        if (belongs)
            return true;
    }
    if (moment_is_stamped(line->moment) && line->moment.time < fuzzer->failure_time)
        fuzzer->failure_passed = true;

    const LineRole role = fuzzer->certain ? fuzzer->engine->read(fuzzer, line) : try_engines(fuzzer, line);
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
    tally_restart(&fuzzer->tally);
    fuzzer->parser = (ParserState){ 0 };
    fuzzer->certain = false;
}
