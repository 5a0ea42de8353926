/* merge: from a plan and its results to a finished round. */
#include "base/path.h"
#include "directory.h"
#include "event/event.h"
#include "ledger.h"
#include "planned.h"
#include "process/spawn.h"
#include "subcommand.h"
#include "verbs.h"

static void add_event(const json_t *round, const json_t *result, Buffer *lines) {
    static const char *const round_keys[] = { "project", "ref", "commit" };
    static const char *const counts[] = { "run_seconds",   "executions", "coverage_edges", "total_edges",
                                          "corpus_inputs", "new_inputs", "crashes",        "timeouts" };
    const EventOrigin origin = { json_get_text(result, "target"), ABSENT, ABSENT };
    AUTO_JSON json_t *event = event_new("round", json_get_time(result, "started_at"), &origin);

    json_put_count(event, "round_id", json_get_count(round, "id"));
    for (size_t i = 0; i < ARRAY_SIZE(round_keys); i++)
        json_put_text(event, round_keys[i], json_get_text(round, round_keys[i]));
    json_put_text(event, "engine", json_get_text(result, "engine"));
    json_put_time(event, "started_at", json_get_time(result, "started_at"));
    for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
        json_put_count(event, counts[i], json_get_count(result, counts[i]));
    AUTO_FREE char *line = json_format(event);
    buffer_printf(lines, "%s\n", line);
}

static int announce(const Options *options, const json_t *round, Error *error) {
    const json_t *results = json_object_get(round, "results");
    CLEANUP(buffer_done) Buffer lines = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };

    for (size_t i = 0; (options->events || options->record) && i < json_array_size(results); i++)
        add_event(round, json_array_get(results, i), &lines);
    if (options->events)
        (void) fputs(buffer_text(&lines), stdout);
    if (!options->record)
        return 0;

    strv_take(&argv, process_sibling("campaign-db"));
    strv_add(&argv, "ingest");
    cli_config_forward(&options->choice, &argv);
    const int r = subcommand_require(&(Subcommand){ .argv = &argv, .in = &lines }, error);
    return r < 0 ? error_set(error, r, "the round is merged, but not in the history: %s", error->message) : 0;
}

int merge_round(const Options *options, const json_t *plan, const char *directory, const char *rounds_path) {
    AUTO_FREE char *results = path_join(directory, DIRECTORY_RESULTS);
    CLEANUP(strv_done) Strv problems = { 0 };
    Error error;

    AUTO_JSON json_t *round = round_collect(plan, results, &problems);
    STRV_FOREACH (problem, &problems)
        log_error("%s", problem);
    if (!round)
        return cli_fail(EXIT_FAILURE, "%s is unchanged; put that right, and run 'fuzz-round merge%s'",
                        rounds_path, options->record ? " --record" : "");

    AUTO_JSON json_t *rounds = json_pack("[O]", round);
    const int r = ledger_add(rounds_path, rounds, options->keep, &error) ?: announce(options, round, &error);
    return r < 0 ? round_fail(r, &error) : EXIT_SUCCESS;
}

int verb_merge(const Options *options) {
    AUTO_FREE char *directory = path_absolute(options->arguments[0]);
    AUTO_JSON json_t *plan = NULL;
    Error error;

    AUTO_CLOSE int lock = directory_join(directory, &plan, &error);
    return lock < 0 ? round_fail(lock, &error) : merge_round(options, plan, directory, options->arguments[1]);
}
