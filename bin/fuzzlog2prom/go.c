/* go test -fuzz:
 *
 *   fuzz: elapsed: 0s, gathering baseline coverage: 0/1 completed
 *   fuzz: elapsed: 3s, execs: 170331 (56763/sec), new interesting: 15 (total: 16)
 *   --- FAIL: FuzzIndex (0.01s)
 */
#include "fuzzer.h"

/* text is what follows the elapsed time. */
static void read_status(Fuzzer *fuzzer, const LogLine *line, Span text) {
    Totals *totals = &fuzzer->totals;
    StatusLine status = status_line_new(line->moment);

    if (span_take(&text, "execs: ")) {
        status.executions = span_take_count(&text);
        /* Go's own rate is a recent one, and comes from a finer clock than the one it prints. */
        status.gauges[GAUGE_RATE] = count_scale(span_count_after(text, " ("), RATE_UNIT);
        status.gauges[GAUGE_CORPUS_INPUTS] = span_count_after(text, "(total:");
        status.progress = span_count_after(text, "new interesting:");
        totals_identify(totals, line, 0);
    } else if (span_starts(text, "gathering baseline coverage: ") ||
               span_starts(text, "testing seed corpus: ")) {
        totals_restart(totals);
        totals->progress = 0;
    }
    totals_add_status(totals, &status);
}

static LineRole read_report(LogFailure *failure, Span text) {
    (void) span_take_blanks(&text);
    if (span_take(&text, "Failing input written to "))
        failure_set_artifact(failure, text);
    else if (span_is(text, "FAIL") || span_starts(text, "FAIL\t"))
        failure->state = FAILURE_COMPLETE;
    else if (!failure->summarised && !span_is_empty(text) && !span_starts(text, "--- FAIL: ")) {
        failure_set_summary(failure, text);
        failure->summarised = true;
    }
    return LINE_REPORT;
}

LineRole go_log_read(Fuzzer *fuzzer, const LogLine *line) {
    Span text = line->text;

    if (span_take(&text, "fuzz: elapsed: ") && span_take_through(&text, ", ")) {
        read_status(fuzzer, line, text);
        return LINE_PROGRESS;
    }
    if (span_starts(text, "--- FAIL: Fuzz")) {
        fuzzer_open_failure(fuzzer, line, KIND_CRASH, FAILURE_CONTEXT_SIZE);
        failure_set_summary(&fuzzer->failure, (Span){ text.at + strlen("--- "), text.end });
        return LINE_REPORT;
    }
    if (fuzzer->failure.state == FAILURE_OPEN && fuzzer->engine && fuzzer->engine->read == go_log_read)
        return read_report(&fuzzer->failure, text);
    return LINE_FOREIGN;
}
