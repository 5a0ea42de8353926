#include "marks.h"

#include "base/text.h"
#include "export.h"

static Fuzzer *only_fuzzer(LogReader *reader) {
    const Span no_name = span_of("", 0);
    return reader->only = fuzzer_set_get(&reader->fuzzers, no_name, no_name);
}

Fuzzer *marks_set_origin(LogReader *reader, const EventOrigin *origin) {
    Fuzzer *fuzzer = only_fuzzer(reader);
    str_replace(&reader->marked_target, xstrdup(origin->target));
    reader->fuzzers.target = reader->marked_target;
    fuzzer->origin = (EventOrigin){ reader->marked_target, origin->campaign_id, origin->attempt };
    return fuzzer;
}

static void end_attempt(Fuzzer *fuzzer) {
    fuzzer_flush(fuzzer, FLUSH_END);
    fuzzer->totals.shown.gauges[GAUGE_RATE] = ABSENT;
    fuzzer->totals.rate = (Rate){ 0 };
}

/* Ends the current attempt if the mark belongs to another one. A reader that has lost its state has no
 * current attempt: the lines that it has read count for the mark's attempt, unless the mark starts that. */
static void leave_attempt(LogReader *reader, const EventOrigin *next, bool starts) {
    Fuzzer *fuzzer = only_fuzzer(reader);
    const EventOrigin *last = &fuzzer->origin;
    const bool same_campaign = last->campaign_id == next->campaign_id && streq(last->target, next->target);
    if (last->campaign_id < 0 ? !starts : same_campaign && last->attempt == next->attempt)
        return;

    end_attempt(fuzzer);
    if (last->campaign_id >= 0)
        export_status_event(fuzzer, reader->now.time);
    if (same_campaign) {
        fuzzer_restart(fuzzer);
        /* Forget the known runs: a new attempt is never a log read again, even if it starts like the last. */
        memcpy(fuzzer->totals.before, fuzzer->totals.shown.counters, sizeof fuzzer->totals.before);
        fuzzer->totals.before[COUNTER_EXECUTIONS] = MAX(fuzzer->totals.before[COUNTER_EXECUTIONS], 0);
        fuzzer->totals.known_count = 0;
    } else
        fuzzer_set_clear(&reader->fuzzers);
}

/* Each variant has its own counts for the same corpus, so we show those of one. A secondary variant has that
 * place only if it is the first to run, and until one runs that is not secondary. */
static void note_variant(Fuzzer *fuzzer, const json_t *mark) {
    const char *variant = json_get_text(mark, "variant"), *shown = fuzzer->coverage_variant;
    const bool differs = !streq_or_null(variant, shown);

    fuzzer->secondary = json_is_true(json_object_get(mark, "secondary"));
    fuzzer->totals.is_foreign = differs && shown && fuzzer->secondary;
    if (!differs || fuzzer->totals.is_foreign)
        return;
    /* A reader that has lost its state has read only this variant's lines. */
    if (shown || streq(json_get_text(mark, "event"), "attempt_start"))
        totals_forget_corpus(&fuzzer->totals);
    str_replace(&fuzzer->coverage_variant, xstrdup(variant));
}

void marks_read(LogReader *reader, Span text) {
    AUTO_JSON json_t *mark = json_loadb(text.at, span_size(text), 0, NULL);
    const char *name = json_get_text(mark, "event");
    const EventOrigin origin = event_origin(mark);
    const int64_t time = json_get_time(mark, "time");
    if (!name || !origin.target || origin.campaign_id < 0 || time < 0)
        return;
    const bool starts = streq(name, "attempt_start"), ends = streq(name, "attempt_end");
    if (!starts && !ends && !streq(name, "clock"))
        return;

    fuzzer_flush(only_fuzzer(reader), FLUSH_READ);
    leave_attempt(reader, &origin, starts);
    Fuzzer *fuzzer = marks_set_origin(reader, &origin);
    totals_assume_before(&fuzzer->totals, json_get_count(mark, "executions_before"));
    reader->now = (Moment){ time, TIMING_EXACT };
    reader->marked = true;

    /* The end may be told by a later launcher, which does not know the variant. */
    if (!ends)
        note_variant(fuzzer, mark);
    /* A trial's counts are better than none. */
    if (starts)
        fuzzer->totals.is_trial = json_is_true(json_object_get(mark, "trial")) &&
                                  fuzzer->totals.shown.gauges[GAUGE_CORPUS_INPUTS] >= 0;
    if (ends) {
        end_attempt(fuzzer);
        export_status_event(fuzzer, time);
        if (fuzzer->events) {
            buffer_append(fuzzer->events, text.at, span_size(text));
            buffer_puts(fuzzer->events, "\n");
        }
    }
}
