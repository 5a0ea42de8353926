#include "compose/dotenv.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"
#include "yaml/parse.h"

typedef struct Reader {
    const char *at;
    const char *path;
    unsigned line;
    const Variables *variables;
    Strv *warnings;
    Error *error;
} Reader;

static int reader_error(const Reader *reader, const char *message) {
    return error_set(reader->error, -EINVAL, "%s:%u: %s", reader->path, reader->line, message);
}

static const char *skip_blanks(const char *text) {
    for (;;) {
        text += strspn(text, " \t\v\f");
        if (!startswith(text, NO_BREAK_SPACE))
            return text;
        text += strlen(NO_BREAK_SPACE);
    }
}

static void advance(Reader *reader, const char *to) {
    for (; reader->at < to; reader->at++)
        reader->line += *reader->at == '\n';
}

/* Moves past blank lines and comments. Returns whether anything follows. */
static bool find_statement(Reader *reader) {
    for (;;) {
        reader->at = skip_blanks(reader->at);
        if (*reader->at == '#')
            reader->at = strchrnul(reader->at, '\n');
        if (*reader->at != '\n')
            return *reader->at != '\0';
        advance(reader, reader->at + 1);
    }
}

/* Appends what the backslash at text means in double quotes, and returns what follows. The result
 * is yet to be interpolated, so a dollar is doubled. */
static const char *unescape(const char *text, Buffer *out) {
    static const char letters[] = "abfnrtv\"\\", meanings[] = "\a\b\f\n\r\t\v\"\\";
    const char *letter = text[1] != '\0' ? strchr(letters, text[1]) : NULL;

    if (letter) {
        buffer_append(out, meanings + (letter - letters), 1);
        return text + 2;
    }
    if (text[1] == '$') {
        buffer_puts(out, "$$");
        return text + 2;
    }
    if (text[1] == '0' && strspn(text + 2, "01234567") >= 3 && text[2] <= '3' &&
        !startswith(text + 2, "000")) {
        buffer_printf(out, "%c", (text[2] - '0') << 6 | (text[3] - '0') << 3 | (text[4] - '0'));
        return text + 5;
    }
    buffer_puts(out, "\\");
    return text + 1;
}

static int read_quoted(Reader *reader, char **ret_value) {
    CLEANUP(buffer_done) Buffer value = { 0 };
    const char quote = *reader->at;
    const char *s = reader->at + 1;

    while (*s != quote) {
        if (*s == '\0')
            return reader_error(reader, "a quote is never closed; close it");
        if (*s == '\\' && quote == '"') {
            s = unescape(s, &value);
            continue;
        }
        s += startswith(s, "\\'") != NULL;
        const size_t size = startswith(s, "\\\\") ? 2 : 1;
        buffer_append(&value, s, size);
        s += size;
    }

    const unsigned line = reader->line;
    advance(reader, s + 1);
    if (quote == '"')
        return interpolate(buffer_text(&value), reader->variables, reader->path, line, ret_value,
                           reader->warnings, reader->error);
    *ret_value = buffer_take(&value);
    return 0;
}

static int read_value(Reader *reader, DotenvFormat format, char **ret_value) {
    if (format == DOTENV_COMPOSE) {
        reader->at = skip_blanks(reader->at);
        if (*reader->at == '"' || *reader->at == '\'')
            return read_quoted(reader, ret_value);
    }

    AUTO_FREE char *value = xstrndup(reader->at, strcspn(reader->at, "\n"));
    reader->at += strlen(value);
    if (format == DOTENV_RAW) {
        *ret_value = TAKE(value);
        return 0;
    }

    char *end = strstr(value, " #") ?: value + strlen(value);
    while (end > value && isspace((unsigned char) end[-1]))
        end--;
    *end = '\0';
    return interpolate(value, reader->variables, reader->path, reader->line, ret_value, reader->warnings,
                       reader->error);
}

static bool is_name_byte(char c) {
    return c != '\0' && (isalnum((unsigned char) c) || (unsigned char) c >= 0x80 || strchr("_.-[]", c));
}

/* Leaves the reader at the separator, or at the end of the line. */
static int read_name(Reader *reader, DotenvFormat format, char **ret_name) {
    const char *start = reader->at, *after_export = startswith(start, "export");
    if (format == DOTENV_COMPOSE && after_export && isblank((unsigned char) *after_export))
        start = skip_blanks(after_export);

    const char *end = start;
    if (format == DOTENV_RAW)
        end += strcspn(end, " \t=\n");
    else
        while (is_name_byte(*end) && !startswith(end, NO_BREAK_SPACE))
            end++;

    reader->at = skip_blanks(end);
    if (end == start || !strchr(format == DOTENV_RAW ? "=\n" : "=:\n", *reader->at))
        return reader_error(
            reader,
            "this line sets no variable; write NAME=VALUE, with no space in the name, or start it with #");
    *ret_name = xstrndup(start, (size_t) (end - start));
    return 0;
}

static int read_statement(Reader *reader, DotenvFormat format, const Strv *outer, Strv *env) {
    AUTO_FREE char *name = NULL, *value = NULL;
    int r = read_name(reader, format, &name);
    if (r < 0)
        return r;

    if (*reader->at == '\n' || *reader->at == '\0')
        value = xstrdup(env_get(outer, name));
    else {
        reader->at++;
        r = read_value(reader, format, &value);
    }
    if (value)
        env_set(env, name, value);
    return r;
}

static size_t env_size(const Strv *env) {
    size_t size = 0;
    STRV_FOREACH (assignment, env)
        size += strlen(assignment);
    return size;
}

int dotenv_parse(const char *text, const char *path, DotenvFormat format, const Strv *outer, Strv *env,
                 Strv *warnings, Error *error) {
    const Variables both = { outer, env };
    Reader reader = { text, path, 1, &both, warnings, error };

    for (unsigned count = 1; find_statement(&reader); count++) {
        const int r = read_statement(&reader, format, outer, env);
        if (r < 0)
            return r;
        if (MAX(count, env->count) > DOTENV_COUNT_MAX || env_size(env) > DOTENV_SIZE_MAX)
            return error_set(error, -EINVAL, "%s:%u: more than %d variables, or %d MiB of them; remove some",
                             path, reader.line, DOTENV_COUNT_MAX, DOTENV_SIZE_MAX >> 20);
    }
    return 0;
}
