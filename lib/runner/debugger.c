#include "runner/debugger.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "process/child.h"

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

int debugger_bundle_python(Run *run, const char *gdb, const char *directory, const char *seen_as,
                           Error *error) {
    AUTO_FREE char *library = path_join(directory, "lib");
    CLEANUP(strv_done) Strv ask = { 0 }, copy = { 0 };
    CLEANUP(buffer_done) Buffer said = { 0 };

    strv_add_all(&ask, gdb, "--batch", "--nx", "-ex",
                 "python import os; print(os.path.dirname(os.__file__)); print(gdb.PYTHONDIR)");
    /* This gdb has no Python. */
    if (child_capture(&ask, MINUTE, &said, NULL) != 0 || said.size == 0)
        return 0;

    strv_add_all(&copy, "cp", "--recursive", "--no-preserve=mode", "--target-directory", library, "--");
    for (char *rest = input_trim(said.data); rest;)
        strv_add(&copy, strsep(&rest, "\n"));
    const mode_t mask = umask(022);
    const int r = directory_make(library, 0755) ?: child_capture(&copy, 5 * MINUTE, NULL, NULL);
    (void) umask(mask);
    if (r != 0)
        return error_set(error, -EIO, "cannot copy gdb's Python to %s", library);
    strv_addf(&run->tool, "--data-directory=%s/lib", seen_as);
    strv_add_all(&run->tool, "-iex", "unset environment PYTHONHOME");
    return 0;
}
