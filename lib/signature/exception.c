/* Reads the uncaught exceptions of Java and Python, with or without Jazzer and Atheris. */
#include "signature/message.h"
#include "signature/report.h"
#include "signature/runtime.h"

/* "TYPE[: MESSAGE]" */
static ReportedFailure exception_of(Span text) {
    ReportedFailure failure = { .rank = RANK_CAUSE, .type = span_before(text, ":") };
    if (span_take_through(&text, ": ")) {
        failure.remark = message_stem(text);
        failure.sequel = message_sequel(text);
    }
    if (span_is(failure.type, "java.lang.StackOverflowError") || span_is(failure.type, "RecursionError"))
        failure.rule = RULE_CYCLE;
    if (span_is(failure.type, "java.lang.OutOfMemoryError") || span_is(failure.type, "MemoryError"))
        failure.kind = KIND_OOM;
    return failure;
}

/* The JVM writes the messages of these exceptions itself. They quote the input, and vanish once the code has
 * been compiled, so they stay out of the key. */
static bool has_jvm_message(Span type) {
    static const Span parts[] = { WORD("NullPointer"), WORD("IndexOutOfBounds"),  WORD("ClassCast"),
                                  WORD("Arithmetic"),  WORD("NegativeArraySize"), WORD("ArrayStore") };
    return SPAN_MATCHES(type, MATCH_PART, parts);
}

/* "at [LOADER/MODULE/]METHOD(FILE:LINE)" */
static bool java_stack(Report *report, Span line) {
    if (span_take(&line, "Caused by: ")) {
        /* The root cause is the bug. Its stack omits the frames that it has in common with the stack before
         * it, so that stack's first frame outside the runtime is kept as the origin. */
        size_t own = 0;
        while (own < report->count && frame_is_runtime(&report->frames[own]))
            own++;
        const Frame outer = own < report->count ? report->frames[own] : report->failure.origin;
        report->failure = exception_of(line);
        report->failure.origin = outer;
        report->count = report->depth = 0;
        return true;
    }
    if (!span_take(&line, "at ") || !span_ends(line, ")"))
        return false;

    const Frame frame = { .language = LANGUAGE_JAVA,
                          .function = span_after_last(span_before(line, "("), '/'),
                          .place = place_parse(span_before(span_after_last(line, '('), ")")) };
    ReportedFailure *failure = &report->failure;
    if (report->count == 0 && !frame_is_runtime(&frame) && !has_jvm_message(failure->type))
        failure->message = failure->remark;
    report_add_frame(report, frame);
    return true;
}

bool report_java(Report *report, Span line) {
    if (!span_take(&line, "== Java Exception: ") &&
        !(span_take(&line, "Exception in thread \"") && span_take_through(&line, "\" ")))
        return false;
    const ReportedFailure failure = exception_of(line);
    report_begin(report, &failure, java_stack);
    return true;
}

/* The innermost frame comes last, so each goes in front. */
static void python_add_frame(Report *report, Span line) {
    Frame frame = { .language = LANGUAGE_PYTHON, .stack = 1, .place.file = span_before(line, "\"") };
    frame.place.line = MAX(span_count_after(line, "\", line"), 0);
    if (span_take_through(&line, ", in "))
        frame.function = line;
    report->count = MIN(report->count + 1, STACK_FRAMES_MAX);
    memmove(report->frames + 1, report->frames, (report->count - 1) * sizeof frame);
    report->frames[0] = frame;
    report->stacks = 1;
}

static bool python_stack(Report *report, Span line) {
    if (span_is_empty(line))
        return true;
    if (!is_blank(*report->line.at)) {
        report->failure = exception_of(line);
        report->body = NULL;
    } else if (span_take(&line, "File \"")) {
        python_add_frame(report, line);
    } else if (report->count > 0 && span_starts(report->previous, "File \"")) {
        report->frames[0].source = line;
    }
    return true;
}

bool report_python(Report *report, Span line) {
    if (!span_is(line, "Traceback (most recent call last):"))
        return false;
    if (report->failure.rank == RANK_CAUSE &&
        span_starts(report->previous, "The above exception was the direct"))
        return true; /* the root cause is the bug */
    report_begin(report, &(ReportedFailure){ .rank = RANK_CAUSE, .type = SPAN("exception"), .unnamed = true },
                 python_stack);
    return true;
}
