/* Reads the panics of Rust, Zig and Go. */
#include "signature/message.h"
#include "signature/report.h"
#include "signature/runtime.h"

/* How Go's engine calls the function that was given to f.Fuzz(). */
#define GO_FUZZ_CALL "reflect.Value.call("

/* "N: [0xADDRESS - ]FUNCTION", and then perhaps "at FILE:LINE:COLUMN" */
static bool rust_stack(Report *report, Span line) {
    if (span_take(&line, "at ") && report->count > 0) {
        if (report->depth < STACK_FRAMES_MAX)
            report->frames[report->count - 1].place = place_parse(line);
        return true;
    }
    if (span_take_count(&line) == ABSENT || !span_take(&line, ": ")) {
        if (report->count > 0)
            report->body = NULL;
        return false;
    }
    (void) span_take_through(&line, " - ");
    report_add_frame(report, (Frame){ .function = line });
    return true;
}

bool report_rust(Report *report, Span line) {
    ReportedFailure failure = { .rank = RANK_CAUSE, .rule = RULE_PLACE, .type = SPAN("panic") };
    if (span_starts(line, "memory allocation of ") && span_ends(line, " bytes failed")) {
        report_begin(
            report, &(ReportedFailure){ .rank = RANK_CAUSE, .kind = KIND_OOM, .type = SPAN("out-of-memory") },
            rust_stack);
        return true;
    }
    if (span_starts(line, "thread '") && span_ends(line, " has overflowed its stack")) {
        report_begin(
            report,
            &(ReportedFailure){ .rank = RANK_CAUSE, .rule = RULE_CYCLE, .type = SPAN("stack-overflow") },
            NULL);
        return true;
    }
    if (!span_take_through(&line, "thread '") || !span_take_through(&line, " panicked at "))
        return false;

    Span rest = span_head(report->rest, 4096), message = line;
    if (span_take(&message, "'")) { /* before 1.73: 'MESSAGE', PLACE, where the message may have lines */
        while (!(span_has(line, "', ") && place_parse(line).column > 0) && !span_is_empty(rest))
            line = span_trim(span_take_line(&rest));
        line = span_after_last(line, ' ');
        message = span_before(message, "', ");
    } else {
        line.end -= span_ends(line, ":");
        message = span_is_empty(rest) ? rest : span_take_line(&rest);
    }
    failure.origin.place = place_parse(line);
    failure.remark = span_trim(message);

    /* A panic that cannot unwind panics again. */
    if (report->failure.rank == RANK_CAUSE && span_ends(failure.origin.place.file, "core/src/panicking.rs"))
        return true;
    if (place_is_runtime(failure.origin.place)) {
        failure.message = message_stem(message);
        failure.sequel = message_sequel(message);
    }
    report_begin(report, &failure, rust_stack);
    return true;
}

/* "FILE:LINE:COLUMN: 0xADDRESS in FUNCTION (MODULE)" */
static bool zig_stack(Report *report, Span line) {
    const Place place = place_parse(span_before(line, ": 0x"));
    if (place.column == 0 || !span_take_through(&line, ": 0x") || !span_take_through(&line, " in "))
        return false;
    report_add_frame(
        report, (Frame){ .language = LANGUAGE_ZIG, .function = span_before(line, " ("), .place = place });
    /* Zig reports a stack overflow as a plain SEGV, so we go by the depth of the stack. */
    if (report->depth == STACK_FRAMES_MAX && span_is(report->failure.type, "SEGV")) {
        report->failure.type = SPAN("stack-overflow");
        report->failure.rule = RULE_CYCLE;
    }
    return true;
}

bool report_zig(Report *report, Span line) {
    static const Synonym signals[] = {
        { "Segmentation fault at address 0x", "SEGV" },
        { "General protection exception (no address", "SEGV" },
        { "Bus error at address 0x", "BUS" },
        { "Illegal instruction at address 0x", "ILL" },
        { "Arithmetic exception at address 0x", "FPE" },
        { 0 },
    };
    if (report_begin_synonym(report, line, signals, zig_stack))
        return true;

    const bool threaded =
        span_take(&line, "thread ") && span_take_count(&line) != ABSENT && span_take(&line, " ");
    if (!span_take(&line, "panic: ") || !(threaded || report_ahead_has(report, ".zig:")))
        return false;
    report_begin(report,
                 &(ReportedFailure){ .rank = RANK_CAUSE,
                                     .type = SPAN("panic"),
                                     .message = message_stem(line),
                                     .sequel = message_sequel(line) },
                 zig_stack);
    return true;
}

/* A line with the call, and then one with "FILE:LINE +0xOFFSET". */
static bool go_stack(Report *report, Span line) {
    const bool race = report->failure.rule == RULE_RACE;
    if (report->count > 0 && (span_is_empty(line) || span_starts(line, "created by "))) {
        if (race && report->stacks == 1)
            report_begin_stack(report);
        else
            report->body = NULL;
        return true;
    }

    const Place place = place_parse(span_before(span_before(line, " +0x"), " fp=0x"));
    const Span arguments = span_after_last(report->previous, '(');
    if (place.line == 0 || !span_ends(arguments, ")") || arguments.at == report->previous.at)
        return true;
    const Span function = { report->previous.at, arguments.at - 1 };
    if (span_is(function, "panic")) /* above it are only the handlers */
        report->count = report->depth = 0;
    else
        report_add_frame(report, (Frame){ .language = LANGUAGE_GO, .function = function, .place = place });
    return true;
}

static bool go_await_stack(Report *report, Span line) {
    if (span_starts(line, "goroutine ") && span_ends(line, "]:"))
        report->body = go_stack;
    return true;
}

/* A deadlock prints all goroutines, and the first of them only waits. Skip to the one that runs the fuzz
 * function. */
static bool go_await_fuzzed_stack(Report *report, Span line) {
    if (span_starts(line, "goroutine ") && span_has(span_before(report->rest, "\n\n"), GO_FUZZ_CALL))
        return go_await_stack(report, line);
    return true;
}

/* What a failed test logged: "FILE:LINE: MESSAGE". */
static bool go_test_log(Report *report, Span line) {
    const Place place = place_parse(span_before(line, ": "));
    if (span_has(line, "panic: ") || place.line == 0 || !span_ends(place.file, ".go"))
        return false;
    /* The last one is the call that ended the test. */
    report->failure.origin.place = place;
    report->failure.remark = span_take_through(&line, ": ") ? message_stem(line) : (Span){ 0 };
    report->failure.sequel = message_sequel(line);
    return true;
}

bool report_go(Report *report, Span line) {
    ReportedFailure failure = { .rank = RANK_FINAL, .type = SPAN("panic") };
    if (span_take(&line, "--- FAIL: ")) {
        const Span test = span_before(span_before(line, " "), "/");
        report_begin(
            report,
            &(ReportedFailure){
                .rank = RANK_CAUSE, .rule = RULE_PLACE, .type = SPAN("failed test"), .message = test },
            go_test_log);
        return true;
    }
    if (span_is(line, "WARNING: DATA RACE")) {
        report_begin(report,
                     &(ReportedFailure){ .rank = RANK_FINAL, .rule = RULE_RACE, .type = SPAN("data race") },
                     go_stack);
        return true;
    }

    if (span_take(&line, "fatal error: "))
        failure.type = SPAN("fatal error");
    else if (!span_take(&line, "panic: ") &&
             !(span_starts(line, "testing.go:") && span_take_through(&line, " panic: ")))
        return false;
    if (!report_ahead_has(report, "goroutine ") && !span_starts(line, "runtime error: "))
        return false;

    (void) (span_take(&line, "runtime error: ") || span_take(&line, "runtime: "));
    failure.message = message_stem(span_before(line, " [recovered"));
    failure.sequel = message_sequel(span_before(line, " [recovered"));
    if (span_is(line, "stack overflow"))
        failure = (ReportedFailure){ .rank = RANK_FINAL, .rule = RULE_CYCLE, .type = SPAN("stack-overflow") };
    else if (span_starts(line, "out of memory"))
        failure = (ReportedFailure){ .rank = RANK_FINAL, .kind = KIND_OOM, .type = SPAN("out-of-memory") };
    else if (span_starts(line, "test timed out"))
        failure = (ReportedFailure){
            .rank = RANK_FINAL, .kind = KIND_TIMEOUT, .rule = RULE_TARGET, .type = SPAN("timeout")
        };
    const bool deadlocked =
        span_starts(line, "all goroutines are asleep") && span_has(report->rest, GO_FUZZ_CALL);
    report_begin(report, &failure, deadlocked ? go_await_fuzzed_stack : go_await_stack);
    return true;
}
