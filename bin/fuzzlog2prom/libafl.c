/* LibAFL's simple and multi monitors, perhaps behind a logger's own prefix:
 *
 *   [Testcase #1]  (GLOBAL) run time: 1m-5s, clients: 2, corpus: 9, objectives: 0, executions: 4096, ...
 *                  (CLIENT) corpus: 9, objectives: 0, executions: 2048, exec/sec: 31.5, edges: 3/9 (33%)
 */
#include "fuzzer.h"

static int64_t time_unit(char letter) {
    switch (letter) {
    case 'd':
        return DAY;
    case 'h':
        return HOUR;
    case 'm':
        return MINUTE;
    default:
        return SECOND;
    }
}

/* Consumes "0h-1m-5s", "5s" or "3days 2h-1m-5s". */
static int64_t take_run_time(Span *text) {
    int64_t total = 0;
    do {
        const int64_t count = span_take_count(text);
        const Span unit = span_take_while(text, is_letter);
        if (count < 0 || count > 1000000 || span_is_empty(unit) || total > 1000000 * DAY)
            return ABSENT;
        total += count * time_unit(*unit.at);
    } while (span_take(text, "-") || span_take(text, " "));
    return total;
}

/* Only "edges: 3/9" is a count. The global line gives a percentage. */
static int64_t edges_in(Span text) {
    const int64_t edges = span_take_through(&text, ", edges: ") ? span_take_count(&text) : ABSENT;
    return span_starts(text, "/") ? edges : ABSENT;
}

static LineRole read_client(Fuzzer *fuzzer, Span text) {
    if (!span_take_blanks(&text) || !span_starts(text, "(CLIENT) corpus: "))
        return LINE_FOREIGN;
    /* Clients share their finds, so the one that has seen most stands for all. */
    int64_t *edges = &fuzzer->totals.shown.gauges[GAUGE_EDGES];
    const int64_t client = edges_in(text);
    *edges = MAX(*edges, client);
    return LINE_PROGRESS;
}

LineRole libafl_log_read(Fuzzer *fuzzer, const LogLine *line) {
    Totals *totals = &fuzzer->totals;
    Span text = line->text;
    if (!span_take_through(&text, "#") || span_take_count(&text) < 0 || !span_take(&text, "]"))
        return read_client(fuzzer, line->text);
    (void) span_take_blanks(&text);
    (void) span_take(&text, "(GLOBAL) ");
    if (!span_take(&text, "run time: "))
        return LINE_FOREIGN;

    StatusLine status = status_line_new(line->moment);
    status.uptime = take_run_time(&text);
    status.executions = span_count_after(text, ", executions:");
    status.progress = status.gauges[GAUGE_CORPUS_INPUTS] = span_count_after(text, ", corpus:");
    status.gauges[GAUGE_EDGES] = edges_in(text);

    totals_restart_if_young(totals, status.uptime);
    if (totals->uptime < 0) /* a run's first line: the clients' edges start again */
        status.whole = true;
    /* The lines of the first second may be the same in every run. */
    if (status.uptime > 0 && status.executions > 0)
        totals_identify(totals, line, 0);
    totals_add_status(totals, &status);
    fuzzer_count_failures(fuzzer, line, KIND_CRASH, span_count_after(text, ", objectives:"));
    return LINE_PROGRESS;
}
