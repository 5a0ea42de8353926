/* Reads the uncaught exceptions of Node.js, and the findings of Jazzer.js. */
#include "signature/message.h"
#include "signature/report.h"
#include "signature/runtime.h"

enum {
    MESSAGE_LINES_MAX = 40 /* a failed assertion prints the difference of its values */
};

/* "at FUNCTION (FILE:LINE:COLUMN)" or "at FILE:LINE:COLUMN" */
static bool parse_frame(Span line, Frame *ret_frame) {
    if (!span_take(&line, "at "))
        return false;
    (void) span_take(&line, "async ");
    (void) span_take(&line, "new ");
    line.end -= span_ends(line, " {") ? 2 : 0; /* the error's properties follow */

    Span function = SPAN("<anonymous>"), where = line;
    if (span_ends(line, ")") && span_take_through(&where, " (")) {
        function = span_before(span_before(line, " ("), " [as ");
        where.end--;
    }
    /* V8 puts the type of the receiver before a function's name. These two are no part of the name. */
    (void) (span_take(&function, "Object.") || span_take(&function, "Module."));
    (void) span_take(&where, "file://");
    *ret_frame =
        (Frame){ .language = LANGUAGE_JAVASCRIPT, .function = function, .place = place_parse(where) };
    return ret_frame->place.column > 0 || span_is(where, "<anonymous>") || span_is(where, "native");
}

/* V8 writes the messages of these errors itself and quotes the input in them, so they stay out of the key. */
static bool has_v8_message(Span type) {
    return span_is(type, "TypeError") || span_is(type, "RangeError");
}

static bool node_stack(Report *report, Span line) {
    ReportedFailure *failure = &report->failure;
    Frame frame;
    if (!parse_frame(line, &frame)) {
        if (report->count > 0 && !span_starts(line, "at "))
            report->body = NULL;
        return false;
    }
    if (report->count == 0 && failure->rule == RULE_SITE && !frame_is_runtime(&frame) &&
        !has_v8_message(failure->type))
        failure->message = failure->remark;
    report_add_frame(report, frame);
    return true;
}

/* "TYPE[ [CODE]]: MESSAGE", or the words of a finding, such as "Command Injection in exec(): ..." */
static void begin(Report *report, Span text) {
    ReportedFailure failure = { .rank = RANK_CAUSE, .type = message_stem(span_before(text, " in ")) };
    if (span_is_empty(failure.type))
        failure.type = SPAN("exception");
    if (span_take_through(&text, ": ")) {
        failure.remark = message_stem(text);
        failure.sequel = message_sequel(text);
    }
    if (span_starts(text, "Maximum call stack size exceeded"))
        failure.rule = RULE_CYCLE;
    report_begin(report, &failure, node_stack);
}

/* Consumes "==PID== ". */
static bool take_pid(Span *line) {
    return span_take(line, "==") && span_take_count(line) != ABSENT && span_take(line, "== ");
}

/* Whether the line can be the first of a failure's message. Consumes any "==PID== ". */
static bool is_heading(Span *line) {
    return take_pid(line) || span_ends(message_stem(*line), "Error");
}

static bool is_script(Span file) {
    return span_starts(file, "node:") || span_ends(file, "js") || span_ends(file, ".ts");
}

/* Finds the first line of the message above a stack. Other languages print frames of the same form, so we
 * search beyond the previous line only if the first frame is in a script. */
static bool find_heading(const Report *report, const Frame *first, Span *ret_heading) {
    Span above = { report->text.at, report->line.at };
    Frame other;

    *ret_heading = report->previous;
    if (is_heading(ret_heading))
        return true;
    for (int left = MESSAGE_LINES_MAX; left > 0 && is_script(first->place.file) && !span_is_empty(above);
         left--) {
        *ret_heading = span_take_last_line(&above);
        if (parse_frame(span_trim(*ret_heading), &other))
            break;
        if (!span_starts(*ret_heading, " ") && is_heading(ret_heading))
            return true;
    }
    return false;
}

bool report_node(Report *report, Span line) {
    Span text = line;
    if (take_pid(&text) && span_take(&text, "Uncaught Exception: ")) {
        (void) span_take(&text, "Jazzer.js: ");
        begin(report, text);
        return true;
    }

    /* Other failures are known by the stack that follows them. */
    Frame frame;
    if (!parse_frame(line, &frame) || !find_heading(report, &frame, &text))
        return false;
    begin(report, text);
    return node_stack(report, line);
}
