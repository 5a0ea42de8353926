#include "signature/name.h"

void name_add(FunctionName *name, Span part) {
    part = span_head(part, sizeof name->text - 1 - name->size);
    if (!span_is_empty(part))
        memcpy(name->text + name->size, part.at, span_size(part));
    name->size += span_size(part);
    name->text[name->size] = '\0';
}

Span name_take_group(Span *text) {
    const char *start = text->at + 1;
    for (int depth = 0; !span_is_empty(*text);) {
        if (span_take(text, "->"))
            continue;
        const char c = *text->at++;
        depth += (c == '<' || c == '(' || c == '[') - (c == '>' || c == ')' || c == ']');
        if (depth <= 0)
            return (Span){ MIN(start, text->at - 1), text->at - 1 };
    }
    return (Span){ MIN(start, text->end), text->end };
}

static bool is_operator(char c) {
    return c != '(';
}

static bool is_plain(char c) {
    return c != '<' && c != '(' && c != '[' && c != ' ' && c != '.' && c != '*' && c != '&' && c != '{';
}

static FunctionName name_of_c(Span text) {
    FunctionName name = { 0 };
    while (!span_is_empty(text)) {
        const Span part = span_take_while(&text, is_plain);
        name_add(&name, part);
        if (span_is(span_after_last(part, ':'), "operator")) {
            name_add(&name, span_starts(text, "()") ? SPAN("()") : span_take_while(&text, is_operator));
            break;
        }
        if (span_is_empty(text) || span_take(&text, "(anonymous namespace)::") ||
            span_take(&text, "{anonymous}::"))
            continue;
        if (span_starts(text, " ["))
            text.at++;
        if (*text.at == '<' || *text.at == '[' || (*text.at == '(' && span_is(part, "decltype"))) {
            (void) name_take_group(&text);
        } else if (*text.at == '(' || *text.at == '.' || *text.at == '{') {
            break;
        } else { /* what came so far was the result's type */
            text.at++;
            name.size = 0;
        }
    }
    return name;
}

/* Without the arguments of generic types and functions, which start with bracket, and without the numbers
 * that Zig gives their instances. */
static FunctionName name_without_generics(Span text, char bracket) {
    FunctionName name = { 0 };
    while (!span_is_empty(text)) {
        if (*text.at == bracket)
            (void) name_take_group(&text);
        else if (span_take(&text, "__anon_") || span_take(&text, "__struct_"))
            (void) span_take_while(&text, is_digit);
        else
            name_add(&name, span_of(text.at++, 1));
    }
    return name;
}

FunctionName frame_name(const Frame *frame) {
    FunctionName name = { 0 };
    switch (frame->language) {
    case LANGUAGE_NATIVE:
        return name_is_rust(frame) ? name_of_rust(frame->function) : name_of_c(frame->function);
    case LANGUAGE_GO:
        return name_without_generics(frame->function, '[');
    case LANGUAGE_ZIG:
        return name_without_generics(frame->function, '(');
    default:
        name_add(&name, frame->function);
        return name;
    }
}

static Span scope_of(const FunctionName *name) {
    const Span text = name_span(name);
    const Span scope = span_before(text, span_has(text, "::") ? "::" : "_");
    return scope.end < text.end ? scope : (Span){ 0 };
}

bool frames_in_same_scope(const Frame *a, const Frame *b) {
    const FunctionName first = frame_name(a), second = frame_name(b);
    return !span_is_empty(scope_of(&first)) && span_equals(scope_of(&first), scope_of(&second));
}

bool frame_is_anonymous(const Frame *frame) {
    return span_is(frame->function, "<anonymous>") || span_starts(frame->function, "{closure") ||
           span_starts(frame->function, "{{closure") || span_is(frame->function, "operator()");
}
