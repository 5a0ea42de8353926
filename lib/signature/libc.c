/* Reads what the C and C++ libraries print before they abort: assertions, uncaught exceptions and complaints
 * of the allocator. */
#include "signature/message.h"
#include "signature/report.h"

/* "[PROGRAM: ]FILE:LINE[:] FUNCTION" */
static Frame assertion_origin(Span text) {
    for (Span rest = text; span_take_through(&rest, ":");) {
        const Span file = span_after_last((Span){ text.at, rest.at - 1 }, ' ');
        const int64_t line = span_take_count(&rest);
        if (line != ABSENT && (span_take(&rest, ": ") || span_take(&rest, " ") || span_take(&rest, "]")))
            return (Frame){ .function = span_trim(rest), .place = { .file = file, .line = line } };
        if (rest.at - text.at > 1024)
            break;
    }
    return (Frame){ 0 };
}

bool report_assertion(Report *report, Span line) {
    ReportedFailure failure = { .rank = RANK_CAUSE, .rule = RULE_ASSERTION, .type = SPAN("assertion") };
    Span rest = line;
    if (!span_has(line, " failed"))
        return false;

    if (span_ends(line, "' failed.") && span_take_through(&rest, ": Assertion ") && span_size(rest) > 10) {
        failure.message = (Span){ rest.at + 1, rest.end - strlen("' failed.") };
        failure.origin = assertion_origin(span_before(line, ": Assertion "));
    } else if (span_take(&rest, "Assertion failed: ")) { /* musl: "EXPRESSION (FILE: FUNCTION: LINE)" */
        Span where = span_after_last(rest, '(');
        failure.message = where.at > rest.at ? span_trim((Span){ rest.at, where.at - 1 }) : rest;
        failure.origin.place.file = span_before(where, ": ");
        if (span_take_through(&where, ": "))
            failure.origin.function = span_before(where, ": ");
        failure.origin.place.line = MAX(span_count_after(where, ":"), 0);
    } else if (rest = line, span_take_through(&rest, "] Check failed: ")) { /* glog and Abseil */
        failure.message = span_before(rest, " (");
        failure.masked = true;
        failure.rule = RULE_SITE;
        failure.deliberate = true;
        failure.origin.place = place_parse(span_after_last(span_before(line, "] Check failed: "), ' '));
    } else {
        return false;
    }
    report_begin(report, &failure, NULL);
    return true;
}

/* Reads glibc's complaints before an abort, and gives each the name that ASan has for the same fault. */
bool report_glibc(Report *report, Span line) {
    static const Synonym complaints[] = {
        { "free(): double free detected", "attempting double-free" },
        { "double free or corruption (fasttop)", "attempting double-free" },
        { "double free or corruption (top)", "attempting double-free" },
        { "double free or corruption (!prev)", "attempting double-free" },
        { "free(): invalid pointer", "attempting free" },
        { "munmap_chunk(): invalid pointer", "attempting free" },
        { "*** stack smashing detected ***", "stack-buffer-overflow" },
        { "*** buffer overflow detected ***", "buffer-overflow" },
        { 0 },
    };
    return report_begin_synonym(report, line, complaints, NULL);
}

bool report_terminate(Report *report, Span line) {
    ReportedFailure failure = { .rank = RANK_CAUSE, .deliberate = true };
    if (span_take(&line, "what():") && span_has(report->previous, "terminate called")) {
        report->failure.message = message_stem(line);
        report->failure.sequel = message_sequel(line);
        return true;
    }
    if (!span_take_through(&line, "terminat"))
        return false;

    if (span_take(&line, "e called after throwing an instance of '")) {
        failure.type = span_before(line, "'");
    } else if (span_starts(line, "ing ") && span_take_through(&line, " uncaught exception of type ")) {
        failure.type = span_before(line, ": ");
        if (span_take_through(&line, ": ")) {
            failure.message = message_stem(line);
            failure.sequel = message_sequel(line);
        }
    } else {
        return false;
    }
    report_begin(report, &failure, NULL);
    return true;
}
