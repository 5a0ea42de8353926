/* Gives a Rust function one name, such as "toy::Reader::read", under the legacy mangling and under v0, and
 * whether or not the symboliser could demangle it. */
#include <setjmp.h>
#include <stddef.h>

#define LIBIBERTY_H /* keeps out that header, which has an xcalloc() and other names of ours */
#include <libiberty/demangle.h>

#include "signature/name.h"

enum {
    HASH_DIGITS = 16
};

typedef struct Demangled {
    char text[2048];
    size_t size;
    jmp_buf full;
} Demangled;

static bool is_hex(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

static bool is_hash(Span segment) {
    return span_take(&segment, "h") && span_size(span_take_while(&segment, is_hex)) == HASH_DIGITS;
}

static bool is_v0(Span symbol) {
    return span_starts(symbol, "_RN") || span_starts(symbol, "_RI");
}

bool name_is_rust(const Frame *frame) {
    const Span symbol = frame->function;
    return span_ends(frame->place.file, ".rs") || span_starts(symbol, "<") || is_v0(symbol) ||
           is_hash(span_after_last(symbol, ':')) || span_has(symbol, "::<") || span_has(symbol, "{closure") ||
           (span_starts(symbol, "_ZN") && span_has(symbol, "17h"));
}

static void append(Demangled *out, Span part) {
    part = span_head(part, sizeof out->text - out->size);
    if (!span_is_empty(part))
        memcpy(out->text + out->size, part.at, span_size(part));
    out->size += span_size(part);
}

/* A short symbol can expand to a name of any length, and libiberty cannot be told to stop. So we jump out
 * once the buffer is full. We wait for punctuation, since libiberty holds no memory while it prints that. */
static void on_demangled(const char *data, size_t size, void *userdata) {
    Demangled *out = userdata;
    if (size == 0)
        return;
    append(out, span_of(data, size));
    if (out->size == sizeof out->text && strchr(":,<([&*", *data))
        longjmp(out->full, 1);
}

/* libiberty loops over every lifetime that a symbol declares, so a huge number of them would hang it. */
static bool declares_many_lifetimes(Span symbol) {
    for (Span rest = symbol; span_take_through(&rest, "G");) {
        Span count = span_before(rest, "_");
        if ((rest.at[-2] == 'F' || rest.at[-2] == 'D') && count.end < rest.end && span_size(count) > 2)
            return true;
    }
    return false;
}

static bool demangle(Span symbol, Demangled *out) {
    char mangled[sizeof out->text] = "";
    if (!(is_v0(symbol) || span_starts(symbol, "_ZN")) || span_size(symbol) >= sizeof mangled ||
        declares_many_lifetimes(symbol))
        return false;
    memcpy(mangled, symbol.at, span_size(symbol));
    if (setjmp(out->full) != 0)
        return true;
    return rust_demangle_callback(mangled, 0, on_demangled, out);
}

/* Decodes the escapes that a C++ demangler leaves in a legacy symbol: "_$LT$a..B$u20$as$u20$a..C$GT$::f". */
static void unescape(Span text, Demangled *out) {
    static const char *const escapes[][2] = {
        { "..", "::" },    { "_$LT$", "<" }, { "$LT$", "<" },  { "$GT$", ">" },   { "$LP$", "(" },
        { "$RP$", ")" },   { "$RF$", "&" },  { "$BP$", "*" },  { "$C$", "," },    { "$u20$", " " },
        { "$u5b$", "[" },  { "$u5d$", "]" }, { "$u7b$", "{" }, { "_$u7b$", "{" }, { "$u7d$", "}" },
        { "$u3b$", ";" },  { "$u2b$", "+" }, { "$u3d$", "=" }, { "$u27$", "'" },  { "$u21$", "!" },
        { ".$GT$", "->" },
    };
    while (!span_is_empty(text)) {
        /* A demangler may print the hash of a crate: "toy[3f1a]::f". */
        if (*text.at == '[' && out->size > 0 && is_word(out->text[out->size - 1])) {
            (void) name_take_group(&text);
            continue;
        }
        const bool may_escape = *text.at == '.' || *text.at == '_' || *text.at == '$';
        size_t i = may_escape ? 0 : ARRAY_SIZE(escapes);
        while (i < ARRAY_SIZE(escapes) && !span_take(&text, escapes[i][0]))
            i++;
        if (i < ARRAY_SIZE(escapes))
            append(out, span_of(escapes[i][1], strlen(escapes[i][1])));
        else
            append(out, span_of(text.at++, 1));
    }
}

/* Splits text at a word that stands outside all brackets. Returns what came before, and leaves the rest. */
static Span take_through_word(Span *text, const char *word) {
    const char *start = text->at;
    while (!span_is_empty(*text)) {
        const char *at = text->at;
        if (span_take(text, word))
            return (Span){ start, at };
        if (*at == '<' || *at == '(' || *at == '[')
            (void) name_take_group(text);
        else
            text->at++;
    }
    return (Span){ start, text->end };
}

/* Reduces a type such as "&mut a::B<u8>" to "a::B". A slice, an array or a tuple loses its element types, as
 * other types lose their generic arguments. */
static Span bare_type(Span type) {
    while (span_take(&type, "&") || span_take(&type, "*const ") || span_take(&type, "*") ||
           span_take(&type, "mut ") || span_take(&type, "dyn "))
        continue;
    if (span_starts(type, "["))
        return span_has(type, ";") ? SPAN("array") : SPAN("slice");
    if (span_starts(type, "(") && !span_starts(type, "()"))
        return SPAN("tuple");
    return span_before(span_before(type, "<"), " ");
}

/* Starts the name again from "TYPE", "TYPE as TRAIT", "impl TYPE" or "impl TRAIT for TYPE". */
static void start_with_type(FunctionName *name, Span text) {
    Span type, trait = { text.at, text.at };
    if (span_take(&text, "impl ")) {
        type = take_through_word(&text, " for ");
        if (!span_is_empty(text)) {
            trait = type;
            type = text;
        }
    } else {
        type = take_through_word(&text, " as ");
        trait = text;
    }
    *name = (FunctionName){ 0 };
    name_add(name, bare_type(type));
    trait = span_head(bare_type(trait), sizeof name->trait - 1);
    memcpy(name->trait, trait.at, span_size(trait));
}

FunctionName name_of_rust(Span symbol) {
    Demangled plain;
    plain.size = 0;
    symbol = span_before(span_before(symbol, " (.llvm."), ".llvm.");
    if (!demangle(symbol, &plain)) {
        plain.size = 0;
        unescape(symbol, &plain);
    }

    FunctionName name = { 0 };
    for (Span text = span_of(plain.text, plain.size); !span_is_empty(text);) {
        Span segment = take_through_word(&text, "::");
        if (span_starts(segment, "<impl ") || (span_starts(segment, "<") && name.size == 0)) {
            start_with_type(&name, name_take_group(&segment));
            continue;
        }
        /* Skip hashes and generic arguments. A closure is named after its enclosing function, if the symbol
         * has one. */
        if (is_hash(segment) || span_starts(segment, "<") || (span_starts(segment, "{") && name.size > 0))
            continue;
        if (name.size > 0)
            name_add(&name, SPAN("::"));
        name_add(&name, bare_type(segment));
    }
    return name;
}
