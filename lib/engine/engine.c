#include "engine/engine.h"

#include <stdio.h>

#include "base/text.h"

static const Engine *const engines[ENGINE_KIND_COUNT] = {
    [ENGINE_LIBFUZZER] = &libfuzzer_engine,
    [ENGINE_AFLPP] = &aflpp_engine,
    [ENGINE_GO] = &go_engine,
    [ENGINE_COMMAND] = &command_engine,
};

const Engine *engine_of(const Target *target) {
    return engines[target->engine];
}

void engine_setup_done(EngineSetup *setup) {
    strv_done(&setup->inputs);
    strv_done(&setup->direct);
    strv_done(&setup->command);
    strv_done(&setup->env);
    free(setup->by_hand);
    free(setup->corpus);
    *setup = (EngineSetup){ 0 };
}

void signs_complain(Signs *signs, const char *line, bool is_error) {
    if (signs->has_error || line[strspn(line, " \t\r")] == '\0')
        return;
    signs->has_error = is_error;
    (void) snprintf(signs->complaint, sizeof signs->complaint, "%s", line);
}

static void add_quoted(Buffer *line, const char *text, size_t size) {
    AUTO_FREE char *piece = xstrndup(text, size);
    AUTO_FREE char *quoted = text_shell_quote(piece);
    buffer_puts(line, quoted);
}

/* input is a shell's word. */
static char *shell_line(const Strv *command, const char *placeholder, bool on_stdin, const char *input) {
    Buffer line = { 0 };
    bool placed = false;

    STRV_FOREACH (word, command) {
        const char *rest = word;
        buffer_puts(&line, line.size > 0 ? " " : "");
        for (const char *at; (at = strstr(rest, placeholder)); rest = at + strlen(placeholder)) {
            if (at > rest)
                add_quoted(&line, rest, (size_t) (at - rest));
            buffer_puts(&line, input);
            placed = true;
        }
        if (rest == word || rest[0] != '\0')
            add_quoted(&line, rest, strlen(rest));
    }
    if (!placed)
        buffer_printf(&line, " %s%s", on_stdin ? "<" : "", input);
    return buffer_take(&line);
}

void engine_replay_each(EngineSetup *setup, const Strv *command, const char *placeholder, bool on_stdin) {
    AUTO_FREE char *body = shell_line(command, placeholder, on_stdin, "\"$input\"");
    AUTO_FREE char *verdict =
        setup->purpose == PURPOSE_SCREEN
            ? xasprintf(">/dev/null 2>&1; s=$?; [ $s != %d ] && [ $((s / 32)) != 4 ] || exit $s",
                        SCREEN_TIMED_OUT)
            : xstrdup("|| exit");

    setup->by_hand = shell_line(command, placeholder, on_stdin, "input");
    strv_add_all(&setup->command, "/bin/sh", "-c");
    strv_addf(&setup->command, "for input in \"$1\"/*; do echo \"" ENGINE_RUNNING "$input\"; %s %s; done",
              body, verdict);
    strv_add_all(&setup->command, "sh", setup->corpus);
}
