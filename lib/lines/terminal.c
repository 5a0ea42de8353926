#include "lines/terminal.h"

/* The classes of bytes are those of ECMA-48. */
static bool is_intermediate(char c) {
    return c >= 0x20 && c <= 0x2f;
}

static bool is_parameter_or_intermediate(char c) {
    return c >= 0x20 && c <= 0x3f;
}

static bool is_within_command(char c) {
    return c != '\a' && c != '\033';
}

/* Consumes what follows an escape byte. */
static void skip_sequence(Span *text) {
    if (span_take(text, "]")) {
        (void) span_take_while(text, is_within_command);
        (void) span_take(text, "\a");
        return;
    }
    (void) span_take_while(text, span_take(text, "[") ? is_parameter_or_intermediate : is_intermediate);
    if (!span_is_empty(*text) && *text->at >= 0x30 && *text->at <= 0x7e)
        text->at++;
}

Span terminal_strip_escapes(Span text, Buffer *scratch) {
    buffer_clear(scratch);
    for (const char *plain = text.at;; plain = text.at) {
        if (!span_take_through(&text, "\033")) {
            buffer_append(scratch, plain, span_size(text));
            return span_of(scratch->data, scratch->size);
        }
        buffer_append(scratch, plain, (size_t) (text.at - 1 - plain));
        /* Back to the first column: what was there, such as the menu of "compose up", is written over. */
        if (span_starts(text, "[0G") || span_starts(text, "[1G") || span_starts(text, "[G"))
            buffer_clear(scratch);
        skip_sequence(&text);
    }
}
