#include "signature/brief.h"

#include "base/buffer.h"
#include "base/text.h"
#include "signature/name.h"
#include "signature/runtime.h"
#include "signature/stack.h"

enum {
    HEAD_LINES_MAX = 3,
    FRAMES_MAX = 6,
    LINE_SIZE_MAX = 200,
};

static void add_line(Strv *lines, Span line) {
    line = span_head(line, LINE_SIZE_MAX);
    strv_take(lines, utf8_repair(line.at, span_size(line)));
}

/* Without a sanitizer's process id and registers. */
static Span without_noise(Span line) {
    Span rest = line;
    if (span_take(&rest, "==") && span_take_through(&rest, "=="))
        line = rest;
    return span_trim(span_before(span_before(line, " at pc "), " (pc "));
}

static bool ends_head(Span line) {
    return span_starts(line, "#") || span_starts(line, "stack backtrace") || span_starts(line, "SUMMARY") ||
           span_starts(line, "goroutine ") || span_has(line, "ERROR: libFuzzer");
}

static void add_head(Strv *lines, const Report *report) {
    Span rest = { report->start, report->text.end };

    while (report->start && !span_is_empty(rest) && lines->count < HEAD_LINES_MAX) {
        const Span line = without_noise(span_trim(span_take_line(&rest)));
        if (lines->count > 0 && ends_head(line))
            break;
        if (!span_is_empty(line))
            add_line(lines, line);
    }
}

static void add_frame(Strv *lines, const Frame *frame) {
    CLEANUP(buffer_done) Buffer line = { 0 };

    if (frame_is_nameless(frame))
        buffer_printf(&line, "  in %.*s", SPAN_ARGS(frame->module));
    else
        buffer_printf(&line, "  in %s", frame_name(frame).text);
    if (!span_is_empty(frame->place.file))
        buffer_printf(&line, "  %.*s", SPAN_ARGS(frame->place.file));
    if (frame->place.line > 0)
        buffer_printf(&line, ":%lld", (long long) frame->place.line);
    strv_take(lines, utf8_repair(line.data, line.size));
}

Strv brief_of(const Report *report) {
    const Stack stack = stack_of(report, 1);
    const bool has_own = stack_first_own(stack);
    size_t count = 0;
    Strv lines = { 0 };

    add_head(&lines, report);
    for (const Frame *frame = stack.at; frame < stack.end && count < FRAMES_MAX; frame++) {
        if (!frame_may_be_own(frame) && (has_own || !frame_is_nameless(frame)))
            continue;
        add_frame(&lines, frame);
        count++;
        if (frame_is_harness(frame))
            break;
    }
    return lines;
}

char *report_without_engine(const char *report) {
    Span rest = span_of(report, strlen(report));
    bool is_past_harness = false, is_in_map = false;
    Buffer kept = { 0 };

    while (!span_is_empty(rest)) {
        const Span whole = span_take_line(&rest), line = span_trim(whole);
        const bool is_frame = span_starts(line, "#") && span_has(line, " 0x");

        is_in_map |= span_starts(line, "Shadow bytes around");
        is_past_harness &= is_frame;
        if (!is_in_map && !is_past_harness && !(is_frame && span_has(line, " in fuzzer::")) &&
            !span_starts(line, "INFO: ") && !span_starts(line, "Running: ") &&
            !span_ends(line, " time(s) each."))
            buffer_printf(&kept, "%.*s\n", SPAN_ARGS(span_before(whole, " (BuildId: ")));
        is_past_harness |= is_frame && span_has(line, " in LLVMFuzzerTestOneInput");
        is_in_map &= !span_ends(line, "ABORTING");
    }
    return buffer_take(&kept);
}
