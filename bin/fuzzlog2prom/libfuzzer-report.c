/* libFuzzer's failures. A report has a header, a summary, a dump of the input and the name of an
 * artifact, in an order that depends on its kind; any of them may be missing. */
#include "fuzzer.h"

static const struct {
    const char *start;
    Kind kind;
} headers[] = {
    { "ERROR: libFuzzer: timeout", KIND_TIMEOUT },
    { "ERROR: libFuzzer: out-of-memory", KIND_OOM },
    { "ERROR: libFuzzer: ", KIND_CRASH },
    { "ERROR: LeakSanitizer: ", KIND_LEAK },
    { "ERROR: AddressSanitizer", KIND_CRASH },
    { "ERROR: HWAddressSanitizer", KIND_CRASH },
    { "ERROR: MemorySanitizer", KIND_CRASH },
    { "ERROR: ThreadSanitizer", KIND_CRASH },
    { "ERROR: UndefinedBehaviorSanitizer", KIND_CRASH },
    { "WARNING: MemorySanitizer: ", KIND_CRASH },
};

/* Finds "==PID==ERROR: ...", which the target's unfinished line may precede. Returns a Kind, or ABSENT. */
static int find_sanitizer_header(Span text, Span *ret_summary) {
    while (span_take_through(&text, "=")) {
        if (!span_take(&text, "=") || span_is_empty(text))
            continue;
        (void) span_take(&text, "=");
        if (span_take_count(&text) < 0 || !span_take(&text, "=="))
            continue;
        (void) span_take_blanks(&text);
        for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
            if (span_starts(text, headers[i].start)) {
                (void) span_take_through(&text, ": ");
                *ret_summary = text;
                return (int) headers[i].kind;
            }
    }
    return ABSENT;
}

static int find_header(Span text, Span *ret_summary) {
    *ret_summary = text;
    if (span_starts(text, "ALARM: working on the last Unit"))
        return KIND_TIMEOUT;
    if (span_starts(text, "Slowest unit: ")) {
        ret_summary->end -= span_ends(text, ":");
        return KIND_SLOW;
    }
    if (span_take(ret_summary, "== Java Exception: "))
        return KIND_CRASH;
    return find_sanitizer_header(text, ret_summary);
}

static Kind kind_of_artifact(Span path) {
    const char *slash = memrchr(path.at, '/', span_size(path));
    const Span name = { slash ? slash : path.at, path.end };
    for (Kind kind = KIND_LEAK; kind < KIND_COUNT; kind++) {
        Span rest = name;
        if (span_take_through(&rest, kind_name(kind)) && span_take(&rest, "-"))
            return kind;
    }
    return KIND_CRASH;
}

/* Opens a failure in the middle of its report. A report such as UBSan's may let the run go on, so its first
 * line does not show that it is a failure. */
static void open_late(Fuzzer *fuzzer, const LogLine *line, Kind kind) {
    if (fuzzer->failure.state == FAILURE_NONE)
        fuzzer_open_failure(fuzzer, line, kind, FAILURE_RECENT_SIZE);
}

static void complete_if_whole(LogFailure *failure) {
    const bool summary_last = failure->kind == KIND_TIMEOUT || failure->kind == KIND_OOM;
    if (failure->artifact && (failure->summarised || !summary_last))
        failure->state = FAILURE_COMPLETE;
}

static LineRole read_header(Fuzzer *fuzzer, const LogLine *line) {
    const LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    LogFailure *failure = &fuzzer->failure;
    /* With -ignore_crashes the parent passes on one line of each report. */
    const bool lone = log->forked && log->nesting == NESTING_NONE;

    Span summary;
    const int kind = find_header(line->text, &summary);
    if (kind < 0)
        return LINE_FOREIGN;
    /* A second header belongs to the open report, unless that has had its summary and so is over. */
    if (failure->state == FAILURE_NONE || failure->summarised) {
        fuzzer_open_failure(fuzzer, line, (Kind) kind, FAILURE_CONTEXT_SIZE);
        failure_set_summary(failure, summary);
        failure->summarised = false;
    }
    if (lone)
        failure->state = FAILURE_COMPLETE;
    return LINE_REPORT;
}

LineRole libfuzzer_read_report(Fuzzer *fuzzer, const LogLine *line) {
    LogFailure *failure = &fuzzer->failure;
    Span text = line->text;

    if (span_take(&text, "SUMMARY: ")) {
        failure_set_summary(failure, text);
        failure->summarised = true;
        complete_if_whole(failure);
        return failure->state == FAILURE_NONE ? LINE_FOREIGN : LINE_REPORT;
    }
    if (span_starts(text, "MS: ") && span_take_through(&text, "; base unit: ")) {
        open_late(fuzzer, line, KIND_CRASH);
        return LINE_REPORT;
    }
    if (failure->state == FAILURE_OPEN && span_starts(text, "0x") && span_ends(text, ",")) {
        fuzzer->parser.libfuzzer.dump_follows = true;
        return LINE_REPORT;
    }
    if (span_starts(text, "artifact_prefix='") && span_take_through(&text, "; Test unit written to ")) {
        open_late(fuzzer, line, kind_of_artifact(text));
        failure_set_artifact(failure, text);
        complete_if_whole(failure);
        return LINE_REPORT;
    }
    return read_header(fuzzer, line);
}
