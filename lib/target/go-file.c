#include "target/go-file.h"

#include <ctype.h>
#include <regex.h>

#include "base/text.h"

#if defined(__x86_64__)
#define HOST_ARCH "amd64"
#elif defined(__aarch64__)
#define HOST_ARCH "arm64"
#else
#define HOST_ARCH "" /* Go guides its fuzzing by coverage only on those two. */
#endif

#define BLANKS " \t\r"

enum {
    DECLARATION_MAX = 1024,
    NESTING_MAX = 100,
};

/* The words that mean something at the end of a file's name, each between spaces. */
static const char systems[] = " aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd"
                              " openbsd plan9 solaris wasip1 windows zos ";
static const char architectures[] = " 386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64"
                                    " mips64le mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390"
                                    " s390x sparc sparc64 wasm ";

static const char *after(const char *text, const char *closing) {
    const char *at = strstr(text, closing);
    return at ? at + strlen(closing) : text + strlen(text);
}

/* Where the comment or the literal that starts at text ends; text itself if none starts there. */
static const char *skip_comment_or_literal(const char *text) {
    if (startswith(text, "//"))
        return strchrnul(text, '\n');
    if (startswith(text, "/*"))
        return after(text + 2, "*/");
    if (text[0] == '`')
        return after(text + 1, "`");
    if (text[0] != '"' && text[0] != '\'')
        return text;

    const char *at = text + 1;
    while (*at && *at != text[0] && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

/* The code on one line, with a space for each comment, literal and run of white space. */
static char *bare_code(const char *text) {
    char *code = xcalloc(strlen(text) + 2, 1), *to = code;

    *to++ = ' ';
    while (*text) {
        const char *end = isspace((unsigned char) *text) ? text + 1 : skip_comment_or_literal(text);
        if (end == text)
            *to++ = *text++;
        else {
            if (to[-1] != ' ')
                *to++ = ' ';
            text = end;
        }
    }
    return code;
}

void go_file_functions(const char *text, Strv *names) {
    /* As for Test, no small letter may follow Fuzz. The package testing may have any name, or none. */
    static const char pattern[] =
        "^func (Fuzz([^a-z (][^ (]*)?) ?\\([^(),*]*\\* ?([^ .()]+ ?\\. ?)?F[ ,]*\\)";
    AUTO_FREE char *code = bare_code(text);
    regmatch_t match[2];
    regex_t declaration;

    if (regcomp(&declaration, pattern, REG_EXTENDED) != 0)
        return;
    for (const char *at = code; (at = strstr(at, "func Fuzz")); at++) {
        AUTO_FREE char *head = xstrndup(at, DECLARATION_MAX);
        if (regexec(&declaration, head, ARRAY_SIZE(match), match, 0) == 0)
            strv_take(names, xstrndup(head + match[1].rm_so, (size_t) (match[1].rm_eo - match[1].rm_so)));
    }
    regfree(&declaration);
}

static bool is_among(const char *word, const char *words) {
    AUTO_FREE char *spaced = xasprintf(" %s ", word);
    return word[0] != '\0' && strstr(words, spaced);
}

static bool tag_holds(const char *tag, const Strv *tags) {
    return is_among(tag, " linux unix gc cgo " HOST_ARCH " ") || startswith(tag, "go1.") ||
           strv_contains(tags, tag);
}

/* NAME_SYSTEM_test.go, NAME_ARCHITECTURE_test.go or NAME_SYSTEM_ARCHITECTURE_test.go. */
static bool name_allows(const char *name, const Strv *tags) {
    AUTO_FREE char *stem = xstrndup(name, strcspn(name, "."));
    if (endswith(stem, "_test"))
        *strrchr(stem, '_') = '\0';

    char *last = strrchr(stem, '_');
    if (last && is_among(last + 1, architectures)) {
        if (!tag_holds(last + 1, tags))
            return false;
        *last = '\0';
        last = strrchr(stem, '_');
    }
    return !last || !is_among(last + 1, systems) || tag_holds(last + 1, tags);
}

/* What is left to read of an expression such as "linux && (amd64 || !cgo)". */
typedef struct Expression {
    const char *at;
    const Strv *tags;
    unsigned depth;
} Expression;

static bool take(Expression *expression, const char *token) {
    expression->at += strspn(expression->at, BLANKS);
    const char *rest = startswith(expression->at, token);
    if (rest)
        expression->at = rest;
    return rest != NULL;
}

static bool read_alternatives(Expression *expression);

static bool read_term(Expression *expression) {
    bool negated = false, value;

    while (take(expression, "!"))
        negated = !negated;
    if (expression->depth < NESTING_MAX && take(expression, "(")) {
        expression->depth++;
        value = read_alternatives(expression);
        expression->depth--;
        (void) take(expression, ")");
    } else {
        AUTO_FREE char *tag = xstrndup(expression->at, strcspn(expression->at, BLANKS "\n()!&|,"));
        expression->at += strlen(tag);
        value = tag_holds(tag, expression->tags);
    }
    return value != negated;
}

static bool read_conjunction(Expression *expression) {
    bool value = read_term(expression);
    while (take(expression, "&&") || take(expression, ","))
        value &= read_term(expression);
    return value;
}

static bool read_alternatives(Expression *expression) {
    bool value = read_conjunction(expression);
    while (take(expression, "||"))
        value |= read_conjunction(expression);
    return value;
}

/* The older "// +build linux,amd64 darwin", in which a space stands for "or". */
static bool read_old_constraint(Expression *expression) {
    bool value = false;
    for (const char *before = NULL; expression->at != before && !take(expression, "\n");) {
        before = expression->at;
        value |= read_conjunction(expression);
    }
    return value;
}

/* Only the comments above the package clause count, and the older form only without the newer. */
static bool constraints_allow(const char *text, const Strv *tags) {
    bool old_allow = true;

    text = startswith(text, "\xef\xbb\xbf") ?: text;
    while (text += strspn(text, BLANKS "\n"), startswith(text, "//") || startswith(text, "/*")) {
        Expression expression = { .at = text, .tags = tags };
        if (take(&expression, "//go:build ") || take(&expression, "//go:build\t"))
            return read_alternatives(&expression);
        if (take(&expression, "//") && take(&expression, "+build "))
            old_allow &= read_old_constraint(&expression);
        text = skip_comment_or_literal(text);
    }
    return old_allow;
}

bool go_file_is_built(const char *name, const char *text, const Strv *tags) {
    return name_allows(name, tags) && constraints_allow(text, tags);
}
