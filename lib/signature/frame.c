/* Reads the frames of sanitizers, and the names of functions. */
#include "signature/frame.h"

Place place_parse(Span text) {
    const int64_t last = span_take_last_number(&text), first = span_take_last_number(&text);
    if (first == ABSENT)
        return (Place){ .file = text, .line = MAX(last, 0) };
    return (Place){ .file = text, .line = first, .column = last };
}

/* Removes a last "(...)" that holds mark, and returns what it held. */
static Span take_bracket(Span *text, const char *mark) {
    if (!span_ends(*text, ")"))
        return (Span){ 0 };
    const Span inside = span_after_last((Span){ text->at, text->end - 1 }, '(');
    if (inside.at == text->at || !span_has(inside, mark))
        return (Span){ 0 };
    *text = span_trim((Span){ text->at, inside.at - 1 });
    return inside;
}

Frame frame_parse(Span text) {
    Frame frame = { 0 };
    if (span_take(&text, "0x")) { /* ThreadSanitizer prints no address */
        (void) span_take_while(&text, is_not_blank);
        (void) span_take(&text, " in ");
    }
    text = span_trim(text);
    (void) take_bracket(&text, "BuildId: ");
    (void) take_bracket(&text, "<unknown module>");
    frame.module = span_after_last(take_bracket(&text, "+0x"), '/');

    Span last = span_after_last(text, ' ');
    if (span_is(last, "<null>")) {
        text.end = last.at;
    } else if (last.at > text.at && !span_ends(last, ")") && !span_ends(last, "]") &&
               (span_has(last, ".") || span_has(last, "/"))) {
        /* The path may hold blanks. */
        const Span function = span_before(text, " /");
        last.at = function.end < text.end ? function.end + 1 : last.at;
        frame.place = place_parse(last);
        text.end = last.at;
    }
    text = span_trim(text);
    if (!span_is(text, "<null>"))
        frame.function = text;
    if (span_ends(frame.place.file, ".go"))
        frame.language = LANGUAGE_GO;
    else if (span_ends(frame.place.file, ".zig"))
        frame.language = LANGUAGE_ZIG;
    return frame;
}
