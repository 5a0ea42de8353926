/* honggfuzz: its log lines, the screen that it draws on a terminal, and its --statsfile. */
#include "fuzzer.h"

/* The screen's numbers follow the locale: 1,234,567. */
static int64_t take_grouped_count(Span *text) {
    int64_t count = span_take_count(text);
    for (Span rest = *text; count >= 0 && (span_take(&rest, ",") || span_take(&rest, ".")); *text = rest) {
        const char *group = rest.at;
        const int64_t more = span_take_count(&rest);
        if (rest.at - group != 3 || count > COUNT_MAX / 1000)
            break;
        count = count * 1000 + more;
    }
    return count;
}

/* Reads a row such as "  Iterations : 1,234 [1.23k]". */
static bool read_screen(Fuzzer *fuzzer, const LogLine *line, StatusLine *status) {
    Totals *totals = &fuzzer->totals;
    Span text = line->text;
    (void) span_take_blanks(&text);

    if (span_take(&text, "Iterations : ")) {
        status->executions = take_grouped_count(&text);
        /* A screen is never an old one, so a much lower count means a new run. */
        if (status->executions >= 0 && status->executions < totals->run[COUNTER_EXECUTIONS] / 2)
            totals_restart(totals);
        return status->executions >= 0;
    }
    if (span_take(&text, "Speed :") && span_take_blanks(&text)) {
        status->gauges[GAUGE_RATE] = count_scale(take_grouped_count(&text), RATE_UNIT);
        return span_starts(text, "/sec");
    }
    if (span_take(&text, "Corpus Size : "))
        status->progress = status->gauges[GAUGE_CORPUS_INPUTS] = take_grouped_count(&text);
    else if (span_take(&text, "Coverage :") && span_take_through(&text, " edge: ")) {
        status->gauges[GAUGE_EDGES] = take_grouped_count(&text);
        fuzzer->parser.honggfuzz_screen = true;
    } else if (span_take(&text, "Crashes : ") && span_take_through(&text, "unique: "))
        fuzzer_count_failures(fuzzer, line, KIND_CRASH, take_grouped_count(&text));
    else if (span_take(&text, "Timeouts : "))
        fuzzer_count_failures(fuzzer, line, KIND_TIMEOUT, take_grouped_count(&text));
    else
        return false;
    return true;
}

/* The edges are the fourth of the numbers after key: "New:0/0/0/2/0/68". */
static int64_t edges_after(Span text, const char *key) {
    if (!span_take_through(&text, key))
        return ABSENT;
    for (int i = 0; i < 3; i++)
        if (span_take_count(&text) < 0 || !span_take(&text, "/"))
            return ABSENT;
    return span_take_count(&text);
}

/* "Cur:" is the total in recent versions. In 2.5 it is one input's, and only the new edges add up. */
static bool read_find(Fuzzer *fuzzer, Span text, StatusLine *status) {
    ParserState *parser = &fuzzer->parser;
    const int64_t added = edges_after(text, " New:"), current = edges_after(text, " Cur:");
    if (added < 0)
        return false;
    parser->honggfuzz_edges = MIN(MAX(parser->honggfuzz_edges + added, current), COUNT_MAX);
    if (!parser->honggfuzz_screen)
        status->gauges[GAUGE_EDGES] = parser->honggfuzz_edges;
    status->found = true;
    return true;
}

static void read_crash(Fuzzer *fuzzer, const LogLine *line, Span path) {
    LogFailure *failure = &fuzzer->failure;
    path.end -= span_ends(path, "'");
    const char *slash = memrchr(path.at, '/', span_size(path));

    fuzzer_open_failure(fuzzer, line, KIND_CRASH, FAILURE_CONTEXT_SIZE);
    failure_set_artifact(failure, path);
    failure_set_summary(failure, (Span){ slash ? slash + 1 : path.at, path.end });
    failure->state = FAILURE_COMPLETE;
}

LineRole honggfuzz_log_read(Fuzzer *fuzzer, const LogLine *line) {
    StatusLine status = status_line_new(line->moment);
    Span text = line->text;

    if (span_starts(text, "Start time:'")) {
        totals_restart(&fuzzer->totals);
        totals_identify(&fuzzer->totals, line, 0);
        fuzzer->parser.honggfuzz_edges = 0;
        return LINE_PROGRESS;
    }
    if (span_take(&text, "Crash: saved as '")) {
        read_crash(fuzzer, line, text);
        return LINE_REPORT;
    }
    if (span_starts(text, "Summary iterations:")) {
        const int64_t rss = count_scale(span_count_after(text, " peak_rss_mb:"), MIB);
        status.executions = span_count_after(text, " iterations:");
        status.gauges[GAUGE_PEAK_RSS] = rss > 0 ? rss : ABSENT;
        fuzzer_count_failures(fuzzer, line, KIND_TIMEOUT, span_count_after(text, " timeout_count:"));
    } else if (span_starts(text, "Sz:") ? !read_find(fuzzer, text, &status)
                                        : !read_screen(fuzzer, line, &status))
        return stats_read_table(fuzzer, line, "last_cov_update");
    totals_add_status(&fuzzer->totals, &status);
    return LINE_PROGRESS;
}
