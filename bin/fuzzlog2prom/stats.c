#include "fuzzer.h"

typedef enum Meaning {
    MEANS_NOTHING,
    MEANS_START_TIME,
    MEANS_TIME,
    MEANS_UPTIME,
    MEANS_EXECUTIONS,
    MEANS_RECENT_RATE,
    MEANS_EDGES,
    MEANS_CORPUS,
    MEANS_RSS,
    MEANS_LAST_FIND,
    MEANS_CRASHES,
    MEANS_HANGS,
} Meaning;

/* Where a row has several names, AFL++'s since 4.00 come first, then its older ones, then honggfuzz's. */
static const struct {
    Meaning meaning;
    const char *names[3];
} field_names[] = {
    { MEANS_START_TIME, { "start_time" } },
    { MEANS_TIME, { "last_update", "unix_time" } },
    { MEANS_UPTIME, { "run_time", "relative_time" } },
    { MEANS_EXECUTIONS, { "execs_done", "total_execs", "total_exec" } },
    { MEANS_RECENT_RATE, { "execs_ps_last_min" } },
    { MEANS_EDGES, { "edges_found", "edge_cov" } },
    { MEANS_CORPUS, { "corpus_count", "paths_total" } },
    { MEANS_RSS, { "peak_rss_mb" } },
    { MEANS_LAST_FIND, { "last_find", "last_path", "last_cov_update" } },
    { MEANS_CRASHES, { "saved_crashes", "unique_crashes" } },
    { MEANS_HANGS, { "saved_hangs", "unique_hangs", "hangs" } },
};

static Meaning meaning_of(Span name) {
    for (size_t i = 0; i < ARRAY_SIZE(field_names); i++)
        for (size_t j = 0; j < ARRAY_SIZE(field_names[i].names) && field_names[i].names[j]; j++)
            if (span_is(name, field_names[i].names[j]))
                return field_names[i].meaning;
    return MEANS_NOTHING;
}

static bool is_key(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

static int64_t read_rate(Span text) {
    int64_t rate = count_scale(span_take_count(&text), RATE_UNIT);
    if (rate >= 0 && span_take(&text, "."))
        for (int64_t unit = RATE_UNIT / 10; !span_is_empty(text) && is_digit(*text.at); unit /= 10)
            rate += (*text.at++ - '0') * unit;
    return rate;
}

/* These files say 0 for what has not happened, or was not measured. */
static int64_t unless_zero(int64_t value) {
    return value > 0 ? value : ABSENT;
}

static void read_value(Fuzzer *fuzzer, const LogLine *line, Meaning meaning, Span text, StatusLine *status) {
    Span digits = text;
    const int64_t value = span_take_count(&digits);

    switch (meaning) {
    case MEANS_TIME:
        if (count_scale(value, SECOND) > 0)
            status->moment = (Moment){ value * SECOND, TIMING_SECONDS };
        break;
    case MEANS_UPTIME:
        status->uptime = count_scale(value, SECOND);
        break;
    case MEANS_EXECUTIONS:
        status->executions = value;
        break;
    case MEANS_RECENT_RATE:
        status->gauges[GAUGE_RATE] = unless_zero(read_rate(text));
        break;
    case MEANS_EDGES:
        status->gauges[GAUGE_EDGES] = value;
        break;
    case MEANS_CORPUS:
        status->gauges[GAUGE_CORPUS_INPUTS] = value;
        break;
    case MEANS_RSS:
        status->gauges[GAUGE_PEAK_RSS] = unless_zero(count_scale(value, MIB));
        break;
    case MEANS_LAST_FIND:
        status->gauges[GAUGE_LAST_FIND] = unless_zero(count_scale(value, SECOND));
        break;
    case MEANS_CRASHES:
    case MEANS_HANGS:
        fuzzer_count_failures(fuzzer, line, meaning == MEANS_CRASHES ? KIND_CRASH : KIND_TIMEOUT, value);
        break;
    case MEANS_START_TIME:
    case MEANS_NOTHING:
        break;
    }
}

/* A resumed AFL++ is another process, but its count and its clock go on. */
static void restart_unless_resumed(Fuzzer *fuzzer, StatusLine *status) {
    StatsLog *log = &fuzzer->parser.stats;
    Totals *totals = &fuzzer->totals;
    status->uptime = log->uptime;
    if (log->other_process &&
        (status->executions < totals->run[COUNTER_EXECUTIONS] || status->uptime < totals->uptime))
        totals_restart(totals);
    log->other_process = false;
}

LineRole stats_read_pair(Fuzzer *fuzzer, const LogLine *line) {
    StatsLog *log = &fuzzer->parser.stats;
    Span text = line->text;
    const Meaning meaning = meaning_of(span_take_while(&text, is_key));
    if (meaning == MEANS_NOTHING || !span_take_blanks(&text) || !span_take(&text, ": ") ||
        span_is_empty(text) || !is_digit(*text.at))
        return LINE_FOREIGN;

    if (meaning == MEANS_START_TIME) {
        const int64_t started = span_take_count(&text);
        log->other_process |= started != log->started;
        log->started = started;
        return LINE_PROGRESS;
    }

    /* The file says when it was written, which may be long before it was read. */
    StatusLine status =
        status_line_new(log->updated > 0 ? (Moment){ log->updated, TIMING_SECONDS } : line->moment);
    read_value(fuzzer, line, meaning, text, &status);
    if (meaning == MEANS_TIME)
        log->updated = status.moment.time;
    else if (meaning == MEANS_UPTIME)
        log->uptime = status.uptime;
    else {
        if (status.executions >= 0)
            restart_unless_resumed(fuzzer, &status);
        totals_add_status(&fuzzer->totals, &status);
    }
    return LINE_PROGRESS;
}

static LineRole read_header(Fuzzer *fuzzer, Span text, const char *key_column) {
    StatsLog header = { 0 };
    bool ours = false;
    do {
        (void) span_take_blanks(&text);
        const Span name = span_take_while(&text, is_key);
        /* In plot_data this is the current speed. In fuzzer_stats it is the mean of the whole run. */
        header.columns[header.column_count++] =
            (unsigned char) (span_is(name, "execs_per_sec") ? MEANS_RECENT_RATE : meaning_of(name));
        ours |= span_is(name, key_column);
    } while (header.column_count < STATS_COLUMNS_MAX && span_take(&text, ","));
    if (!ours || header.column_count < 2)
        return LINE_FOREIGN;

    fuzzer->parser.stats = header;
    totals_restart(&fuzzer->totals);
    return LINE_PROGRESS;
}

static bool is_number(char c) {
    return is_digit(c) || c == '.' || c == '%' || c == '-';
}

/* A row that is still being written lacks some of its cells. */
static bool split_row(Span text, size_t count, Span cells[STATS_COLUMNS_MAX]) {
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && !span_take(&text, ","))
            return false;
        (void) span_take_blanks(&text);
        cells[i] = span_take_while(&text, is_number);
        if (span_is_empty(cells[i]))
            return false;
    }
    return count > 0;
}

LineRole stats_read_table(Fuzzer *fuzzer, const LogLine *line, const char *key_column) {
    const StatsLog *log = &fuzzer->parser.stats;
    Span text = line->text, cells[STATS_COLUMNS_MAX];
    if (span_take(&text, "# "))
        return read_header(fuzzer, text, key_column);
    const size_t count = log->column_count;
    if (!split_row(text, count, cells))
        return LINE_FOREIGN;

    totals_identify(&fuzzer->totals, line, 0);
    StatusLine status = status_line_new(line->moment);
    for (size_t i = 0; i < count; i++)
        read_value(fuzzer, line, log->columns[i], cells[i], &status);
    status.progress = status.gauges[GAUGE_CORPUS_INPUTS];
    /* The speed in a row is smoothed, so it serves only until there are two counts to subtract. */
    if (status.executions >= 0 && fuzzer->totals.run[COUNTER_EXECUTIONS] > 0)
        status.gauges[GAUGE_RATE] = ABSENT;
    totals_add_status(&fuzzer->totals, &status);
    return LINE_PROGRESS;
}
