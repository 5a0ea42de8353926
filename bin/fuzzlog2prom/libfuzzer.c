/* libFuzzer, and so cargo-fuzz, Atheris and Jazzer: which lines are status, and of which run.
 *
 * The target writes to the same stream, and a counter cannot be taken back. So no single line starts
 * a new run, and a count that jumps or falls is held back until the next one confirms it. */
#include "fuzzer.h"

/* A pulse comes at each power of two, so a count can at most double from one line to the next, except
 * in a run's first two seconds, or where the pipe has dropped lines. */
#define JUMP_MIN (INT64_C(1) << 16)
/* More than the fastest target makes in two seconds. */
#define JUMP_CREDIBLE (INT64_C(1) << 26)
#define UPTIME_CREDIBLE (30 * DAY)
#define JOB_SECONDS_MAX INT64_C(300)
/* A smaller seed was chosen by a person, and may serve many runs. */
#define RANDOM_SEED_MIN (INT64_C(1) << 21)

/* Keeps a function out of the path that nearly every line takes. */
#define NOINLINE __attribute__((noinline))

typedef enum Word {
    WORD_OTHER,
    WORD_NEW,
    WORD_INITED,
    WORD_FORK, /* "#N:", with no word */
} Word;

/* A status line, read as far as its fields. */
typedef struct Head {
    int64_t count;
    Word word;
    Span fields;
} Head;

/* text is what follows the count. */
static bool read_word(Span text, Head *head) {
    if (span_take(&text, ":"))
        head->word = WORD_FORK;
    else if (span_take_blanks(&text)) {
        const Span word = span_take_while(&text, is_letter);
        if (span_is(word, "NEW"))
            head->word = WORD_NEW;
        else
            head->word = span_is(word, "INITED") ? WORD_INITED : WORD_OTHER;
    } else
        return false;
    const bool spaced = span_take_blanks(&text);
    head->fields = text;
    return spaced && libfuzzer_is_field(text);
}

/* text is what follows the "#". */
static inline bool read_head(Span text, Head *head) {
    head->count = span_take_count(&text);
    if (head->count < 0)
        return false;
    /* Nearly every line is one of these. */
    const bool is_new = span_starts(text, "\tNEW    cov: ");
    if (!is_new && !span_starts(text, "\tREDUCE cov: ") && !span_starts(text, "\tpulse  cov: "))
        return read_word(text, head);
    head->word = is_new ? WORD_NEW : WORD_OTHER;
    head->fields = (Span){ text.at + strlen("\tREDUCE "), text.end };
    return true;
}

/* Finds a status line behind output that the target left unfinished. It must have its tab, which is
 * escaped where libFuzzer quotes an input, or the eight spaces that journalctl makes of one. */
static bool find_head(Span text, Head *head) {
    if (span_starts(text, "\"") || span_starts(text, "MS: "))
        return false;
    while (span_take_through(&text, "#")) {
        Span gap = text;
        if (span_take_count(&gap) >= 0 && (span_starts(gap, "\t") || span_starts(gap, "        ")) &&
            read_head(text, head))
            return true;
    }
    return false;
}

/* Whether nothing has cut the line short: it ends with "Mb", or with the "-" after a mutation. */
static bool is_whole(Span fields) {
    return fields.end[-1] == '-' || fields.end[-1] == 'b';
}

NOINLINE static void parse_newest(Fuzzer *fuzzer) {
    LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    if (log->newest.lines == 0)
        return;
    StatusLine status = status_line_new(log->newest.moment);
    (void) libfuzzer_read_fields(log->newest.fields, &status);
    status.executions = log->last;
    status.uptime = ABSENT;
    status.lines = log->newest.lines;
    status.found = log->newest.found;
    status.whole = true;
    totals_add_status(&fuzzer->totals, &status);
    log->newest.lines = 0;
    log->newest.found = false;
}

static void note_count(LibFuzzerLog *log, int64_t count) {
    log->before_last = log->last;
    log->last = count;
}

static void accept_status(Fuzzer *fuzzer, const StatusLine *status) {
    totals_add_status(&fuzzer->totals, status);
    note_count(&fuzzer->parser.libfuzzer, status->executions);
}

static void resolve_pending(Fuzzer *fuzzer, bool confirmed) {
    PendingStatus *pending = &fuzzer->parser.libfuzzer.pending;
    if (pending->held && confirmed)
        accept_status(fuzzer, &pending->status);
    pending->held = false;
}

void libfuzzer_log_flush(Fuzzer *fuzzer, Flush why) {
    PendingStatus *pending = &fuzzer->parser.libfuzzer.pending;
    parse_newest(fuzzer);
    if (why == FLUSH_END || (why == FLUSH_TICK && pending->aged && pending->credible))
        resolve_pending(fuzzer, pending->credible);
    pending->aged |= why == FLUSH_TICK;
}

/* Starts a new run at line. The run can be recognised if the log is read again, provided that no other run
 * would print that line (unique), or that its seed is a random one. */
static void restart(Fuzzer *fuzzer, const LogLine *line, bool unique) {
    const int64_t seed = fuzzer->parser.libfuzzer.seed;
    libfuzzer_log_flush(fuzzer, FLUSH_END);
    totals_restart(&fuzzer->totals);
    fuzzer->parser.libfuzzer = (LibFuzzerLog){ 0 };
    if (unique || seed >= RANDOM_SEED_MIN)
        totals_identify(&fuzzer->totals, line, seed);
}

/* How far count is beyond twice the highest so far. */
static int64_t jump(const Fuzzer *fuzzer, int64_t count) {
    return count - 2 * MAX(fuzzer->totals.run[COUNTER_EXECUTIONS], fuzzer->parser.libfuzzer.last);
}

/* Whether a jump to count could be true. The line's own mean speed, if any, implies the run's age. */
static bool is_credible(const Fuzzer *fuzzer, int64_t count, int64_t mean_speed) {
    if (mean_speed > 0 && count / mean_speed > UPTIME_CREDIBLE / SECOND)
        return false;
    /* A log may have gaps of any length, so a plausible speed excuses any jump. Not so in a campaign, where
     * a false count would stay in the database. */
    return jump(fuzzer, count) <= JUMP_CREDIBLE || (mean_speed > 0 && fuzzer->origin.campaign_id < 0);
}

/* Whether count goes on from the pending count, rather than from the last accepted one. */
static bool confirms_pending(const LibFuzzerLog *log, int64_t count) {
    const int64_t pending_count = log->pending.status.executions;
    if (pending_count < log->last)
        return count > pending_count && count < log->last;
    return count > pending_count || (count == pending_count && log->pending.credible);
}

/* Accepts status, or makes it the pending one if its count has jumped or fallen. */
static void accept_or_hold(Fuzzer *fuzzer, const StatusLine *status, int64_t mean_speed) {
    LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    const int64_t count = status->executions;
    resolve_pending(fuzzer, confirms_pending(log, count));

    const bool joined_midway = fuzzer->totals.identity < 0 && fuzzer->totals.run[COUNTER_EXECUTIONS] == 0;
    const bool jumped = jump(fuzzer, count) > JUMP_MIN;
    /* If only the last line is out of order, that was the false one. */
    const bool fell = count < MIN(log->last, log->before_last);
    if (joined_midway || log->forked || (!jumped && !fell))
        accept_status(fuzzer, status);
    else
        log->pending = (PendingStatus){ .held = true,
                                        .credible = jumped && is_credible(fuzzer, count, mean_speed),
                                        .status = *status };
}

/* Some versions, such as 14, start fork mode's "cov:" at the seeds' count of features, and add the edges that
 * are found later. The log names no version. But until an input joins the seeds, those versions print the
 * same number for "cov:" and "ft:". So a lower one is a count of edges, and so is one that starts at 0. */
static void check_fork_edges(LibFuzzerLog *log, StatusLine *status) {
    const int64_t *gauges = status->gauges;
    const int64_t cov = gauges[GAUGE_EDGES];

    if (log->merged && gauges[GAUGE_CORPUS_INPUTS] == log->seeds_kept && cov >= 0)
        log->cov_counts_edges |= cov == 0 || cov < gauges[GAUGE_FEATURES];
    log->merged = false;
    status->edges_uncounted = !log->cov_counts_edges;
}

NOINLINE static LineRole read_fork_status(Fuzzer *fuzzer, const LogLine *line, const Head *head) {
    LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    const bool saw_banner = fuzzer->totals.identity >= 0;
    if (saw_banner && !log->forked)
        return LINE_FOREIGN;

    StatusLine status = status_line_new(line->moment);
    const LibFuzzerExtras extras = libfuzzer_read_fields(head->fields, &status);
    status.executions = head->count;
    status.whole = extras.job >= 0;
    check_fork_edges(log, &status);
    /* Counts come a job at a time, and job k lasts k seconds. */
    status.window = MIN(MIN(extras.job, JOB_SECONDS_MAX) * SECOND, status.uptime / 2);

    parse_newest(fuzzer);
    if (!saw_banner && head->count < log->last)
        totals_restart_if_young(&fuzzer->totals, status.uptime);
    log->nesting = NESTING_NONE;
    log->announced = false;
    accept_or_hold(fuzzer, &status, ABSENT);

    /* The parent's counts lag behind the reports, and its crashes include the leaks. */
    fuzzer_count_failures(fuzzer, line, KIND_OOM, extras.ooms);
    fuzzer_count_failures(fuzzer, line, KIND_TIMEOUT, extras.timeouts);
    fuzzer_count_failures(fuzzer, line, KIND_CRASH, extras.crashes - fuzzer->totals.run[KIND_LEAK]);
    return LINE_PROGRESS;
}

/* A status line that does not simply follow on from the last. */
NOINLINE static void read_unusual_status(Fuzzer *fuzzer, const LogLine *line, const Head *head) {
    LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    const bool inited = head->word == WORD_INITED, fell = head->count < log->last;

    parse_newest(fuzzer);
    /* A new run takes two signs. One is enough in a stream that has had no banner, such as a log that grep
     * has filtered, because no banner will come to confirm it. */
    if (log->announced ? inited || fell : inited && fell && fuzzer->totals.identity < 0)
        restart(fuzzer, line, false);
    else
        log->announced = inited && fell;
    if (log->announced)
        return;

    StatusLine status = status_line_new(line->moment);
    const LibFuzzerExtras extras = libfuzzer_read_fields(head->fields, &status);
    status.executions = head->count;
    status.uptime = ABSENT;
    status.found = head->word == WORD_NEW;
    fuzzer->totals.is_reloading &= !inited;
    status.whole = is_whole(head->fields);
    accept_or_hold(fuzzer, &status, extras.mean_speed);
}

static inline LineRole read_status(Fuzzer *fuzzer, const LogLine *line, const Head *head) {
    LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    if (head->word == WORD_FORK)
        return read_fork_status(fuzzer, line, head);
    if (log->forked || log->nesting != NESTING_NONE)
        return LINE_PROGRESS;
    if (head->word == WORD_INITED || log->last == 0 || head->count < log->last ||
        jump(fuzzer, head->count) > JUMP_MIN || log->announced || log->pending.held ||
        !is_whole(head->fields)) {
        read_unusual_status(fuzzer, line, head);
        return LINE_PROGRESS;
    }

    if (line->moment.time != log->newest.moment.time || line->moment.timing != log->newest.moment.timing)
        parse_newest(fuzzer);
    note_count(log, head->count);
    log->newest.lines++;
    log->newest.fields = head->fields;
    log->newest.moment = line->moment;
    log->newest.found |= head->word == WORD_NEW;
    if (line->transient)
        parse_newest(fuzzer);
    return LINE_PROGRESS;
}

/* text is what follows "INFO: ". */
static LineRole read_info(Fuzzer *fuzzer, const LogLine *line, Span text) {
    LibFuzzerLog *log = &fuzzer->parser.libfuzzer;

    if (span_take(&text, "Seed: ")) {
        /* After a child's banner, another is that of a new run: the parent was killed. */
        log->nesting = log->nesting == NESTING_ANNOUNCED ? NESTING_STARTED : NESTING_NONE;
        log->announced = log->nesting == NESTING_NONE;
        log->seed = span_take_count(&text);
    } else if (span_starts(text, "Loaded ") && span_take_through(&text, " modules ")) {
        /* The addresses on this line differ from run to run even where the seed does not. */
        if (log->announced)
            restart(fuzzer, line, true);
    } else if (span_take(&text, "-fork=")) {
        if (log->announced)
            restart(fuzzer, line, false);
        log->forked |= log->last == 0;
        log->seeds_kept = span_take_through(&text, ": ") ? span_take_count(&text) : ABSENT;
        log->merged = log->last == 0 && span_starts(text, " seed inputs");
    } else if (span_starts(text, "log from the inner process:")) {
        if (log->forked || fuzzer->totals.uptime >= 0)
            log->nesting = NESTING_ANNOUNCED;
    } else if (span_starts(text, "exiting: "))
        log->nesting = NESTING_NONE;
    else if (span_starts(text, "seed corpus: ")) {
        /* A campaign starts its engine often, and its coverage would dip each time. */
        fuzzer->totals.is_reloading = fuzzer->origin.campaign_id >= 0 && log->last == 0 && !log->forked &&
                                      fuzzer->totals.shown.gauges[GAUGE_FEATURES] >= 0;
    } else if (!span_starts(text, "Running with entropic "))
        return libfuzzer_read_report(fuzzer, line);
    return LINE_PROGRESS;
}

/* The true count, at the end of a run. A fork's parent gives zeros, and its child its own. */
static void read_final_count(Fuzzer *fuzzer, const LogLine *line, int64_t count) {
    const LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    if (count <= 0 || count < log->last || log->nesting != NESTING_NONE)
        return;
    StatusLine status = status_line_new((Moment){ line->moment.time, TIMING_NONE });
    status.executions = count;
    parse_newest(fuzzer);
    accept_or_hold(fuzzer, &status, ABSENT);
}

/* text is what follows "stat::". */
static void read_final_statistic(Fuzzer *fuzzer, const LogLine *line, Span text) {
    const LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    read_final_count(fuzzer, line, span_count_after(text, "number_of_executed_units:"));

    const int64_t rss = count_scale(span_count_after(text, "peak_rss_mb:"), MIB);
    if (rss > 0 && !log->forked && log->nesting == NESTING_NONE) {
        parse_newest(fuzzer);
        fuzzer->totals.shown.gauges[GAUGE_PEAK_RSS] = rss;
    }
}

NOINLINE static LineRole read_other(Fuzzer *fuzzer, const LogLine *line) {
    Span text = line->text;
    Head head;

    if (span_take(&text, "INFO: "))
        return find_head(text, &head) ? read_status(fuzzer, line, &head) : read_info(fuzzer, line, text);
    if (span_take(&text, "stat::")) {
        read_final_statistic(fuzzer, line, text);
        return LINE_PROGRESS;
    }
    if (find_head(text, &head))
        return read_status(fuzzer, line, &head);
    if (span_starts(text, "MERGE-OUTER: ") || span_starts(text, "================== Job "))
        return LINE_PROGRESS;
    if (span_starts(text, "\"")) /* a word of the recommended dictionary */
        return LINE_FOREIGN;

    /* All that Atheris prints on reaching its own limit. */
    const int64_t count = span_take(&text, "Done ") ? span_take_count(&text) : ABSENT;
    if (count >= 0 && span_starts(text, " in ") && span_ends(text, " second(s)")) {
        read_final_count(fuzzer, line, count);
        return LINE_PROGRESS;
    }
    return libfuzzer_read_report(fuzzer, line);
}

LineRole libfuzzer_log_read(Fuzzer *fuzzer, const LogLine *line) {
    LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    Span text = line->text;
    Head head;

    if (log->dump_follows) {
        log->dump_follows = false;
        return LINE_REPORT;
    }
    if (span_take(&text, "#") && read_head(text, &head))
        return read_status(fuzzer, line, &head);
    return read_other(fuzzer, line);
}
