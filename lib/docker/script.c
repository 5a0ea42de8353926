#include "docker/script.h"

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"

#define COMMAND_ENDS ";&|\n"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* Appends the value of $NAME, ${NAME} or ${NAME:-plain text} at *at, and steps over it. */
static bool expand_variable(const char **at, const Strv *env, Buffer *out) {
    const bool braced = (*at)[1] == '{';
    const char *start = *at + 1 + braced;
    AUTO_FREE char *name = xstrndup(start, strspn(start, NAME_CHARACTERS));
    const char *value = env_get(env, name), *end = start + strlen(name);

    if (braced && startswith(end, ":-")) {
        const size_t size = strcspn(end + 2, "}$`");
        if (!value || value[0] == '\0')
            buffer_append(out, end + 2, size);
        value = value ?: "";
        end += 2 + size;
    }
    if (!value || (braced && *end != '}'))
        return false;
    buffer_puts(out, value);
    *at = end + braced;
    return true;
}

char *script_expand_word(const char *text, const Strv *env) {
    CLEANUP(buffer_done) Buffer word = { 0 };
    while (*text && !strchr(" \t\n;&|", *text))
        if (*text == '`' || (*text == '$' && !expand_variable(&text, env, &word)))
            return NULL;
        else if (*text == '"' || *text == '\'')
            text++;
        else if (*text && !strchr(" \t\n;&|$`", *text))
            buffer_append(&word, text++, 1);
    return buffer_take(&word);
}

bool script_is_in(const Strv *command) {
    for (size_t i = 1; i < command->count; i++)
        if (endswith(command->items[i - 1], "sh") && command->items[i][0] == '-' &&
            endswith(command->items[i], "c"))
            return true;
    return false;
}

/* Steps over the blanks between two words of a script. */
static const char *skip_blanks(const char *at) {
    while (*at == ' ' || *at == '\t' || startswith(at, "\\\n"))
        at += 1 + (*at == '\\');
    return at;
}

static size_t word_size(const char *at) {
    return strcspn(at, " \t" COMMAND_ENDS);
}

/* The first word of the script's first command that has the flag, or NULL. */
static const char *engine_command(const char *script, const char *flag) {
    const char *start = script, *found = strstr(script, flag);

    for (const char *at = script; found && at < found; at++)
        if (startswith(at, "\\\n"))
            at++;
        else if (strchr(COMMAND_ENDS, *at))
            start = at + 1;
    return found ? skip_blanks(start) : NULL;
}

void script_engine_words(const char *script, const char *flag, const Strv *env, Strv *words) {
    for (const char *at = engine_command(script, flag); at && word_size(at) > 0;
         at = skip_blanks(at + word_size(at)))
        strv_take(words, script_expand_word(at, env) ?: xstrdup(""));
}

/* Whether a shell would end the word where word_size() does, and take it for an argument. */
static bool is_whole_word(const char *at) {
    size_t quotes = 0;
    for (size_t i = 0; i < word_size(at); i++)
        quotes += at[i] == '"' || at[i] == '\'';
    return quotes % 2 == 0 && strcspn(at, "(`<>") >= word_size(at);
}

/* As engine_command(), but past an exec. */
static const char *engine_program(const char *script, const char *flag) {
    const char *first = engine_command(script, flag);
    if (!first)
        return NULL;
    return skip_blanks(startswith(first, "exec ") ?: first);
}

void script_leading_words(const char *script, const char *flag, const Strv *env, Strv *words) {
    const char *end = strstr(script, flag);
    for (const char *at = engine_program(script, flag); at && at + word_size(at) < end && is_whole_word(at);
         at = skip_blanks(at + word_size(at)))
        strv_take(words, script_expand_word(at, env) ?: xstrdup(""));
}

void script_erase_words(char *script, const char *flag, const bool *erase, size_t count) {
    const char *at = engine_program(script, flag);
    for (size_t i = 0; at && i < count; i++) {
        const size_t size = word_size(at);
        if (erase[i])
            memset(script + (at - script), ' ', size);
        at = skip_blanks(at + size);
    }
}

/* Where the command that holds the byte at flag begins: after the last exec, or else the last separator. */
static const char *command_start(const char *script, const char *flag) {
    const char *after_exec = NULL, *after_separator = script;
    for (const char *at = script; at < flag; at++)
        if (startswith(at, "exec ") && (at == script || strchr(" \t\n;&", at[-1])))
            after_exec = at + strlen("exec ");
        else if (strchr(";&\n", *at) && at > script && at[-1] != '\\')
            after_separator = at + 1;
    return after_exec ?: after_separator;
}

/* Steps over env and NAME=VALUE, for the tool to inherit, unless only a shell could find their end. */
static const char *skip_variables(const char *command) {
    for (const char *at = command;;) {
        at = skip_blanks(at);
        if (!startswith(at, "env ") && at[strcspn(at, "=/$- \t\n")] != '=')
            return at;
        for (char quote = '\0'; *at && (quote || !strchr(" \t\n", *at)); at++)
            if (strchr("(`\\", *at))
                return command;
            else if (*at == quote)
                quote = '\0';
            else if (!quote && strchr("\"'", *at))
                quote = *at;
    }
}

bool script_put_tool(Strv *command, const char *flag, const Strv *tool) {
    AUTO_FREE char *words = strv_join(tool, " ");

    for (size_t i = command->count; i-- > 0;) {
        const char *script = command->items[i], *found = strstr(script, flag);
        if (found && found > script) {
            const char *at = skip_variables(command_start(script, found));
            str_replace(&command->items[i], xasprintf("%.*s %s %s", (int) (at - script), script, words, at));
            return true;
        }
    }
    return false;
}

void script_add_with_one_stream(Strv *argv, const Strv *command) {
    const char *program = path_basename(command->items[0]);
    const bool is_script = (streq(program, "sh") || streq(program, "bash")) && command->count > 2 &&
                           streq(command->items[1], "-c");

    for (size_t i = 0; i < command->count; i++)
        strv_addf(argv, "%s%s", is_script && i == 2 ? "exec >&2; " : "", command->items[i]);
}
