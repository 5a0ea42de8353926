#include "compose/interpolate.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    WARNINGS_MAX = 64
};

typedef struct Expansion {
    const Variables *variables;
    const char *file;
    unsigned line;
    Buffer *out;
    Strv *warnings;
    Error *error;
} Expansion;

static const char *variables_get(const Variables *variables, const char *name) {
    const char *value = env_get(variables->first, name);
    return !value && variables->second ? env_get(variables->second, name) : value;
}

static size_t name_size(const char *text) {
    size_t size = 0;
    while (text[size] == '_' || isalnum((unsigned char) text[size]))
        size++;
    return isdigit((unsigned char) text[0]) ? 0 : size;
}

/* The brace that matches the one at open. If they do not balance, Compose takes the last. */
static const char *closing_brace(const char *open) {
    size_t depth = 0;
    for (const char *at = open; *at; at++)
        if (*at == '{')
            depth++;
        else if (*at == '}' && --depth == 0)
            return at;
    return strrchr(open, '}');
}

/* A bare $word may be the tail of a password, so the warning names a variable only if it is in braces or in
 * capitals. */
static void put_variable(const Expansion *x, const char *name, bool braced) {
    const char *value = variables_get(x->variables, name);
    if (value) {
        buffer_puts(x->out, value);
        return;
    }
    const bool named = braced || name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")] == '\0';
    AUTO_FREE char *warning =
        xasprintf("%s:%u: %s is not set, and reads as empty; set it in .env, or write $$ for a dollar",
                  x->file, x->line, named ? name : "a variable");
    if (x->warnings->count < WARNINGS_MAX && !strv_contains(x->warnings, warning))
        strv_take(x->warnings, TAKE(warning));
}

static int expand(const Expansion *x, const char *text, unsigned depth);

/* inside is what stands between "${" and "}". */
static int expand_braced(const Expansion *x, const char *inside, unsigned depth) {
    AUTO_FREE char *name = xstrndup(inside, name_size(inside));
    const char *form = inside + strlen(name);
    const bool colon = *form == ':';
    const char operation = form[colon];

    if (name[0] == '\0' || (*form != '\0' && (operation == '\0' || !strchr("-+?", operation))))
        return error_set(
            x->error, -EINVAL,
            "cannot read a ${...}; write it like ${NAME} or ${NAME:-default}, or write $$ for a dollar");

    const char *value = variables_get(x->variables, name);
    const bool is_set = value && !(colon && value[0] == '\0');
    const char *word = operation ? form + colon + 1 : "";

    if (operation == '+')
        return is_set ? expand(x, word, depth + 1) : 0;
    if (operation == '-' && !is_set)
        return expand(x, word, depth + 1);
    if (operation == '?' && !is_set)
        return error_set(x->error, -EINVAL, "the variable %s is required%s%.200s; set it in .env", name,
                         word[0] ? ": " : "", word);
    put_variable(x, name, true);
    return 0;
}

/* Expands what the dollar at *at starts, and moves past that. */
static int expand_dollar(const Expansion *x, const char **at, unsigned depth) {
    const char *rest = *at + 1;
    if (*rest == '{') {
        const char *close = closing_brace(rest);
        if (!close)
            return error_set(x->error, -EINVAL, "a ${ is never closed; add the }, or write $$ for a dollar");
        AUTO_FREE char *inside = xstrndup(rest + 1, (size_t) (close - rest - 1));
        *at = close + 1;
        return expand_braced(x, inside, depth);
    }

    AUTO_FREE char *name = xstrndup(rest, name_size(rest));
    if (name[0] != '\0')
        put_variable(x, name, false);
    else
        buffer_puts(x->out, "$");
    *at = rest + strlen(name) + (*rest == '$');
    return 0;
}

static int expand(const Expansion *x, const char *text, unsigned depth) {
    if (depth > INTERPOLATION_DEPTH_MAX)
        return error_set(x->error, -EINVAL, "${...} is nested more than %d deep; flatten it",
                         INTERPOLATION_DEPTH_MAX);

    while (*text != '\0') {
        const size_t plain = strcspn(text, "$");
        buffer_append(x->out, text, plain);
        text += plain;
        const int r = *text == '$' ? expand_dollar(x, &text, depth) : 0;
        if (r < 0)
            return r;
        if (x->out->size > INTERPOLATED_SIZE_MAX)
            return error_set(x->error, -EINVAL, "a value grows beyond %d KiB; put it in a mounted file",
                             INTERPOLATED_SIZE_MAX >> 10);
    }
    return 0;
}

int interpolate(const char *text, const Variables *variables, const char *file, unsigned line,
                char **ret_text, Strv *warnings, Error *error) {
    CLEANUP(buffer_done) Buffer out = { 0 };
    const Expansion expansion = { variables, file, line, &out, warnings, error };
    const int r = expand(&expansion, text, 0);
    if (r < 0)
        return error_set(error, r, "%s:%u: %s", file, line, error->message);
    *ret_text = buffer_take(&out);
    return 0;
}
