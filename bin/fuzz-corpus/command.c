#include "command.h"

#include <signal.h>
#include <string.h>

#include "base/quantity.h"
#include "base/words.h"
#include "cli/cli.h"
#include "process/child.h"

/* Half of this is enough for a sanitizer's report and the name of the input before it. */
#define TAIL_SIZE ((size_t) (16 * KIB))

int command_parse(const char *option, const char *text, Strv *words) {
    const char *rest;

    strv_done(words);
    if (words_split(text, words, &rest) < 0)
        return cli_usage("%s has an open quote or a bare parenthesis: %s", option, text);
    if (*rest != '\0')
        return cli_usage("%s is run without a shell, so '%c' means nothing; quote it, or use sh -c", option,
                         *rest);
    return words->count > 0 ? CLI_CONTINUE : cli_usage("%s needs a command", option);
}

static void show_output(Buffer *output) {
    for (size_t i = 0; i < output->size; i++)
        if (output->data[i] == '\0')
            output->data[i] = ' ';
    for (char *rest = output->data, *line; (line = strsep(&rest, "\r\n"));)
        if (line[0] != '\0')
            log_info("| %s", line);
}

int command_run(const Strv *argv, int64_t timeout, int signals, Error *error) {
    CLEANUP(buffer_done) Buffer tail = { 0 };
    const ChildEnd end = child_run(&(ChildOptions){
        .spawn = { .argv = argv, .fds = { SPAWN_NULL }, .orphan_signal = SIGTERM, .expendable = true },
        .out = { .buffer = &tail, .limit = TAIL_SIZE, .keeps_end = true },
        .merges_err = true,
        .timeout = timeout,
        .signals = signals,
        .leaves_none = true,
    });

    const int r = child_check(end, argv->items[0], error);
    if (r < 0 && end.cause != CHILD_STOPPED)
        show_output(&tail);
    return end.cause == CHILD_TIMED_OUT ? error_set(error, r, "%s, which is the --timeout", error->message)
                                        : r;
}
