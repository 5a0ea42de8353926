/* Reads the stacks that fuzz-trace(1) takes of a run that hung, or that died without printing one. */
#include "signature/report.h"
#include "signature/signature.h"

/* A stack that has this frame is so deep that it has probably run out. */
#define DEEP_FRAME "    #200 "

bool report_hang(Report *report, Span line) {
    if (!span_ends(line, SIGNATURE_HUNG_IN))
        return false;
    if (report->failure.rank <= RANK_NOTICE)
        report_begin(
            report,
            &(ReportedFailure){
                .rank = RANK_FINAL, .kind = KIND_TIMEOUT, .rule = RULE_HANG, .type = SPAN("timeout") },
            report_native_stack);
    return true;
}

/* Whether the signal is just the result of the failure that was already reported, and not a new one. */
static bool follows_failure(const Report *report, Span block) {
    const ReportedFailure *failure = &report->failure;
    if (failure->rank == RANK_NOTICE)
        return span_has(block, "__ubsan_handle_");
    return failure->rank != RANK_NONE && !failure->by_ending && !span_is(failure->type, "deadly signal");
}

bool report_signal(Report *report, Span line) {
    if (!span_take(&line, SIGNATURE_SIGNAL) || !span_ends(line, SIGNATURE_SIGNAL_IN))
        return false;
    const Span block = span_before(report->rest, "\n\n");
    if (follows_failure(report, block)) {
        report->failure.rank = RANK_FINAL;
        report->body = report->count == 0 ? report_native_stack : NULL;
        return true;
    }

    Span name = span_before(line, " ");
    if ((span_is(name, "SEGV") || span_is(name, "BUS")) && span_has(block, DEEP_FRAME))
        name = SPAN("stack-overflow");
    const ReportedFailure failure = failure_of_sanitizer(name);
    report_begin(report, &failure, report_native_stack);
    return true;
}
