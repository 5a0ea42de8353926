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
    strv_done(&setup->one.words);
    free(setup->by_hand.place);
    free(setup->by_hand.directory);
    strv_done(&setup->by_hand.words);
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

char *shell_word(const char *word, const char *part, const char *text) {
    const char *rest = word;
    Buffer line = { 0 };

    for (const char *at; part && (at = strstr(rest, part)); rest = at + strlen(part)) {
        if (at > rest)
            add_quoted(&line, rest, (size_t) (at - rest));
        buffer_puts(&line, text);
    }
    if (rest == word || rest[0] != '\0')
        add_quoted(&line, rest, strlen(rest));
    return buffer_take(&line);
}

static OneRun one_run_of(const Strv *command, const char *placeholder, bool on_stdin) {
    OneRun one = { 0 };
    bool placed = false;

    STRV_FOREACH (word, command) {
        placed |= strstr(word, placeholder) != NULL;
        strv_take(&one.words, text_replace(word, placeholder, ONE_RUN_INPUT));
    }
    one.on_stdin = on_stdin && !placed;
    if (!on_stdin && !placed)
        strv_add(&one.words, ONE_RUN_INPUT);
    return one;
}

/* input is a shell's word. */
static char *shell_line(const OneRun *one, const char *input) {
    CLEANUP(strv_done) Strv quoted = { 0 };

    STRV_FOREACH (word, &one->words)
        strv_take(&quoted, shell_word(word, ONE_RUN_INPUT, input));
    if (one->on_stdin)
        strv_addf(&quoted, "<%s", input);
    return strv_join(&quoted, " ");
}

void engine_replay_each(EngineSetup *setup, const Strv *command, const char *placeholder, bool on_stdin) {
    setup->one = one_run_of(command, placeholder, on_stdin);
    AUTO_FREE char *body = shell_line(&setup->one, "\"$input\"");
    AUTO_FREE char *verdict =
        setup->purpose == PURPOSE_SCREEN
            ? xasprintf(">/dev/null 2>&1; s=$?; [ $s != %d ] && [ $((s / 32)) != 4 ] || exit $s",
                        SCREEN_TIMED_OUT)
            : xstrdup("|| exit");

    strv_add_all(&setup->command, "/bin/sh", "-c");
    strv_addf(&setup->command, "for input in \"$1\"/*; do echo \"" ENGINE_RUNNING "$input\"; %s %s; done",
              body, verdict);
    strv_add_all(&setup->command, "sh", setup->corpus);
}
