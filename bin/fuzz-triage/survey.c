/* fuzz-triage modules */
#include "base/text.h"
#include "cli/cli.h"
#include "differential/answer-table.h"
#include "modules.h"
#include "verbs.h"

/* A fuzzer that does not announce its inputs is taken to have run them all. */
static json_t *rate_of(const char *key, const ModuleRun *run, int64_t given) {
    const Transcript *transcript = &run->transcript;
    const int64_t inputs = transcript->inputs > 0 ? MIN(transcript->inputs, given) : given;
    json_t *rate = must_have(json_object());

    json_put_text(rate, "module", run->name);
    json_put_text(rate, "key", key);
    json_put_count(rate, "inputs", inputs);
    json_put_count(rate, "answers", MIN(transcript->answers, inputs));
    json_put_text(rate, "failure", run->failure);
    return rate;
}

static int survey(Modules *modules, const Strv *inputs, json_t *rates, Error *error) {
    const Options *options = modules->options;
    const RunLimits limits = { .budget = options->budget, .deadline = NO_DEADLINE };

    int r = modules_find_keys(modules, inputs->items[0], limits, error);
    bool inconclusive = !modules->keys_known, hidden = false, answered = false;
    for (size_t i = 0; r == 0 && !inconclusive && i < modules->keys.count; i++) {
        CLEANUP(module_run_done) ModuleRun run = { 0 };
        const char *key = modules->keys.items[i];
        r = modules_run(modules, key, inputs, limits, &run, error);
        inconclusive = run.outcome == OUTCOME_INCONCLUSIVE;
        (void) json_array_append_new(rates, rate_of(key, &run, options->file_count));
        hidden |= run.transcript.hides_answers;
        answered |= run.transcript.answers > 0;
    }
    /* The fuzzer does not show its answers, so no input counts as surveyed. */
    for (size_t i = 0; hidden && !answered && i < json_array_size(rates); i++)
        json_put_count(json_array_get(rates, i), "inputs", 0);
    if (r == 0 && inconclusive)
        return error_set(error, -EAGAIN, "inconclusive: %s was kept from running", options->command[0]);
    return r;
}

int verb_modules(const Options *options) {
    CLEANUP(strv_done) Strv inputs = { 0 };
    AUTO_JSON json_t *rates = must_have(json_array());
    Error error;
    AUTO_CLOSE int signals = run_open_signals(&error);
    CLEANUP(modules_done) Modules modules = { .options = options, .signals = signals };

    for (int i = 0; i < options->file_count; i++) {
        if (access(options->files[i], R_OK) < 0)
            return cli_fail(EXIT_FAILURE, "cannot read %s: %m", options->files[i]);
        strv_add(&inputs, options->files[i]);
    }
    /* With no input at all, a fuzzer would start to fuzz. */
    if (inputs.count == 0)
        strv_add(&inputs, "/dev/null");
    if (signals < 0 || survey(&modules, &inputs, rates, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);

    for (size_t i = 0; options->json && i < json_array_size(rates); i++)
        json_print(json_array_get(rates, i), stdout);
    if (json_array_size(rates) == 0)
        log_info("%s lists no modules; if it has some, name them with --differential modules=A,B",
                 options->command[0]);
    else if (!options->json)
        answer_table_print(rates);
    return EXIT_SUCCESS;
}
