/* fuzz-triage modules */
#include "base/text.h"
#include "cli/cli.h"
#include "differential/answer-table.h"
#include "modules.h"
#include "verbs.h"

/* A fuzzer that does not announce its inputs is taken to have run them all. */
static json_t *share_of(const char *key, const ModuleRun *run, int64_t given) {
    const Transcript *said = &run->transcript;
    const int64_t inputs = said->inputs > 0 ? MIN(said->inputs, given) : given;
    json_t *share = must_have(json_object());

    json_put_text(share, "module", run->name);
    json_put_text(share, "key", key);
    json_put_count(share, "inputs", inputs);
    json_put_count(share, "answers", MIN(said->answers, inputs));
    json_put_text(share, "failure", run->failure);
    return share;
}

static int survey(Modules *modules, const Strv *inputs, json_t *shares, Error *error) {
    const Options *options = modules->options;
    const Bounds bounds = { .budget = options->budget, .deadline = NO_DEADLINE };

    int r = modules_find_keys(modules, inputs->items[0], bounds, error);
    bool inconclusive = !modules->keys_known, hidden = false, answered = false;
    for (size_t i = 0; r == 0 && !inconclusive && i < modules->keys.count; i++) {
        CLEANUP(module_run_done) ModuleRun run = { 0 };
        const char *key = modules->keys.items[i];
        r = modules_run(modules, key, inputs, bounds, &run, error);
        inconclusive = run.outcome == OUTCOME_INCONCLUSIVE;
        (void) json_array_append_new(shares, share_of(key, &run, options->file_count));
        hidden |= run.transcript.hides_answers;
        answered |= run.transcript.answers > 0;
    }
    /* Nothing has been learnt of any input. */
    for (size_t i = 0; hidden && !answered && i < json_array_size(shares); i++)
        json_put_count(json_array_get(shares, i), "inputs", 0);
    if (r == 0 && inconclusive)
        return error_set(error, -EAGAIN, "inconclusive: %s was kept from running", options->command[0]);
    return r;
}

int verb_modules(const Options *options) {
    CLEANUP(strv_done) Strv inputs = { 0 };
    AUTO_JSON json_t *shares = must_have(json_array());
    Error error;
    AUTO_CLOSE int signals = run_prepare(&error);
    CLEANUP(modules_done) Modules modules = { .options = options, .signals = signals };

    for (int i = 0; i < options->file_count; i++) {
        if (access(options->files[i], R_OK) < 0)
            return cli_fail(EXIT_FAILURE, "cannot read %s: %m", options->files[i]);
        strv_add(&inputs, options->files[i]);
    }
    /* With no input at all, a fuzzer would start to fuzz. */
    if (inputs.count == 0)
        strv_add(&inputs, "/dev/null");
    if (signals < 0 || survey(&modules, &inputs, shares, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);

    for (size_t i = 0; options->json && i < json_array_size(shares); i++)
        json_print(json_array_get(shares, i), stdout);
    if (json_array_size(shares) == 0)
        log_info("%s lists no modules; if it has some, name them with --differential modules=A,B",
                 options->command[0]);
    else if (!options->json)
        answer_table_print(shares);
    return EXIT_SUCCESS;
}
