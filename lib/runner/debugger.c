#include "runner/debugger.h"

#include <inttypes.h>

#include "base/text.h"

static void add_word(Strv *command, const char *word, const EngineSetup *setup) {
    /* No watchdog of ours can end a hang here, so the engine's own timer has to. */
    if (streq(word, "-timeout=0"))
        strv_addf(command, "-timeout=%" PRId64, setup->timeout / SECOND);
    else
        strv_take(command, text_replace(word, ONE_RUN_INPUT, setup->inputs.items[0]));
}

void debugger_put_in(Run *run) {
    EngineSetup *setup = &run->setup;
    const OneRun *one = &setup->one;
    const Strv *direct = setup->direct.count > 0 ? &setup->direct : &setup->command;
    const Strv *words = one->words.count > 0 ? &one->words : direct;
    Strv command = { 0 };

    for (size_t i = 0; i < one->program_at; i++)
        add_word(&command, words->items[i], setup);
    strv_extend(&command, &run->tool);
    if (one->on_stdin) {
        AUTO_FREE char *input = text_shell_quote(setup->inputs.items[0]);
        strv_addf(&command, "--init-eval-command=set exec-wrapper /bin/sh -c 'exec \"$@\" <\"$0\"' %s",
                  input);
    }
    strv_add(&command, "--args");
    for (size_t i = one->program_at; i < words->count; i++)
        add_word(&command, words->items[i], setup);
    strv_done(&setup->command);
    setup->command = command;
}
