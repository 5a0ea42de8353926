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
    return frame;
}

static bool is_operator(char c) {
    return c != '(';
}

/* Consumes a bracketed group, with those inside it. */
static void skip_group(Span *text) {
    for (int depth = 0; !span_is_empty(*text);) {
        const char c = *text->at++;
        depth += (c == '<' || c == '(' || c == '[') - (c == '>' || c == ')' || c == ']');
        if (depth <= 0)
            return;
    }
}

static void name_add(FunctionName *name, size_t *size, Span part) {
    part = span_head(part, sizeof name->text - 1 - *size);
    if (!span_is_empty(part))
        memcpy(name->text + *size, part.at, span_size(part));
    *size += span_size(part);
    name->text[*size] = '\0';
}

static bool is_plain(char c) {
    return c != '<' && c != '(' && c != '[' && c != ' ' && c != '.' && c != '*' && c != '&';
}

static bool is_hex(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

static Span without_rust_hash(Span text) {
    Span last = span_after_last(text, ':');
    const Span path = { text.at, last.at };
    if (span_ends(path, "::") && span_take(&last, "h") && span_size(span_take_while(&last, is_hex)) == 16)
        text.end = path.end - 2;
    return text;
}

static FunctionName native_name(Span text) {
    FunctionName name = { "" };
    size_t size = 0;

    text = without_rust_hash(text);
    if (span_take(&text, "<")) { /* Rust's <Type as Trait>::method */
        name_add(&name, &size, span_take_while(&text, is_plain));
        name_add(&name, &size, SPAN("::"));
        name_add(&name, &size, span_after_last(text, ':'));
        return name;
    }

    while (!span_is_empty(text)) {
        const Span part = span_take_while(&text, is_plain);
        name_add(&name, &size, part);
        if (span_is(span_after_last(part, ':'), "operator")) {
            name_add(&name, &size,
                     span_starts(text, "()") ? SPAN("()") : span_take_while(&text, is_operator));
            break;
        }
        if (span_is_empty(text) || span_take(&text, "(anonymous namespace)::"))
            continue;
        if (span_starts(text, " ["))
            text.at++;
        if (*text.at == '<' || *text.at == '[' || (*text.at == '(' && span_is(part, "decltype"))) {
            skip_group(&text);
        } else if (*text.at == '(' || *text.at == '.') {
            break;
        } else { /* what came so far was the result's type */
            text.at++;
            size = 0;
        }
    }
    return name;
}

FunctionName frame_name(const Frame *frame) {
    FunctionName name = { "" };
    size_t size = 0;
    if (frame->language == LANGUAGE_NATIVE)
        return native_name(frame->function);
    name_add(&name, &size, frame->function);
    return name;
}
