/* Walks a text once, and offers each line to the readers. */
#include "signature/report.h"

#include "signature/message.h"
#include "signature/signature.h"

enum {
    AHEAD_SIZE = 4096,
    ANNOUNCEMENT_SIZE_MIN = 8,
};

void report_begin(Report *report, const ReportedFailure *failure, Reader *body) {
    report->failure = *failure;
    report->start = report->line.at;
    report->body = body;
    report->stacks = 0;
    report->depth = report->count = 0;
}

void report_begin_stack(Report *report) {
    report->stacks++;
    report->depth = 0;
}

void report_add_frame(Report *report, Frame frame) {
    if (report->depth == STACK_FRAMES_MAX || report->count == REPORT_FRAMES_MAX)
        return;
    frame.stack = report->stacks = MAX(report->stacks, 1);
    report->frames[report->count++] = frame;
    report->depth++;
}

bool report_ahead_has(const Report *report, const char *text) {
    return span_has(span_head(report->rest, AHEAD_SIZE), text);
}

/* Reads the line that fuzz-triage adds to say how a run ended, when the output does not show it. */
static bool report_ending(Report *report, Span line) {
    if (!span_take(&line, SIGNATURE_ENDING))
        return false;
    const Rank rank = report->failure.rank;
    if (span_is(line, "hung") && rank <= RANK_NOTICE)
        report_begin(
            report,
            &(ReportedFailure){
                .rank = RANK_FINAL, .kind = KIND_TIMEOUT, .rule = RULE_TARGET, .type = SPAN("timeout") },
            NULL);
    else if (span_is(line, SIGNATURE_OUT_OF_MEMORY) && rank <= RANK_NOTICE)
        report_begin(
            report,
            &(ReportedFailure){
                .rank = RANK_FINAL, .kind = KIND_OOM, .rule = RULE_TARGET, .type = SPAN("out-of-memory") },
            NULL);
    else if (rank == RANK_NONE)
        report_begin(
            report,
            &(ReportedFailure){
                .rank = RANK_FINAL, .type = line, .by_ending = true, .clue = message_stem(report->previous) },
            NULL);
    return true;
}

/* A failure that is final still takes a stack from fuzz-trace, if it came without one. */
static bool may_take_signal(const Report *report) {
    return report->failure.rank < RANK_FINAL || report->count == 0;
}

static void offer_to_readers(Report *report, Span line) {
    static Reader *const readers[] = {
        report_sanitizer, report_undefined, report_assertion, report_terminate, report_rust,
        report_zig,       report_go,        report_java,      report_python,    report_ending,
        report_node,      report_glibc,     report_hang,
    };
    /* libFuzzer goes on to print the input, which can spell anything. */
    if (span_starts(line, "MS: ") && report->failure.rank > RANK_NONE) {
        report->failure.rank = RANK_FINAL;
        report->body = NULL;
    }
    if (may_take_signal(report) && report_signal(report, line))
        return;
    if (span_size(line) < ANNOUNCEMENT_SIZE_MIN || report->failure.rank == RANK_FINAL)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(readers) && !readers[i](report, line); i++)
        continue;
}

static Span since_restart(Span text) {
    for (Span rest = text; !span_is_empty(rest) && span_take_through(&rest, "\n" SIGNATURE_RESTART);)
        text = rest;
    return text;
}

void report_read(Span text, Report *ret_report) {
    Report *report = ret_report;
    memset(report, 0, offsetof(Report, frames));
    report->text = text = since_restart(text);
    report->previous = span_of(text.at, 0);
    report->rest = text;

    while (!span_is_empty(report->rest) && (report->body || may_take_signal(report))) {
        report->line = span_take_line(&report->rest);
        const Span line = span_trim(report->line);
        /* A frame on a last, unfinished line may have lost part of its name, and would pass for another
         * function. */
        if (report->line.end == text.end && span_starts(line, "#"))
            break;
        if (!report->body || !report->body(report, line))
            offer_to_readers(report, line);
        if (!span_is_empty(line))
            report->previous = line;
    }
    report->cut = report->body != NULL;
}
