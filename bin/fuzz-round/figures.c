/* What the engine has said of a campaign, and what it has left in its queue. */
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "engine/aflpp.h"
#include "job.h"
#include "round/schema.h"
#include "state/layout.h"
#include "subcommand.h"

typedef struct EngineFigures {
    int64_t edges, total_edges, corpus_inputs, new_inputs;
} EngineFigures;

enum {
    HEAD_SIZE = 64 * 1024
};

json_t *figures_list_queue(const RoundJob *job) {
    CLEANUP(closedirp) DIR *listing = opendir(job->queue);
    json_t *names = json_object();

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            (void) json_object_set_new_nocheck(names, entry->d_name, json_true());
    return names;
}

/* The start of one of the campaign's files. The target can write there, so only a regular file is read. */
static char *read_head(const RoundJob *job, const json_t *campaign, const char *name) {
    AUTO_FREE char *path = layout_campaign(job->host.state, json_get_count(campaign, "id"), name);
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path);
    char *text = xcalloc(HEAD_SIZE + 1, 1);

    if (fd >= 0)
        (void) !read(fd, text, HEAD_SIZE);
    return text;
}

static int64_t number_after(const char *text, const char *label) {
    const char *at = strstr(text, label);
    if (!at)
        return ABSENT;
    at += strlen(label);
    at += strspn(at, " :");

    AUTO_FREE char *digits = xstrndup(at, strspn(at, "0123456789"));
    int64_t number;
    return parse_integer(digits, 0, INT64_MAX, &number) < 0 ? ABSENT : number;
}

static EngineFigures aflpp_figures(const RoundJob *job, const json_t *campaign) {
    AUTO_FREE char *stats = read_head(job, campaign, CAMPAIGN_WORK "/" AFLPP_MAIN "/fuzzer_stats");
    return (EngineFigures){
        .edges = json_get_count(campaign, "coverage_edges"),
        .total_edges = number_after(stats, "\ntotal_edges"),
        .corpus_inputs = json_get_count(campaign, "corpus_inputs"),
        .new_inputs = number_after(stats, "\ncorpus_found"),
    };
}

/* In fork mode, libFuzzer's count lags by a job, if there is one. One pass over the queue gives the true
 * number. */
static int64_t libfuzzer_edges(const RoundJob *job, const json_t *campaign) {
    const json_t *builds = json_object_get(campaign, "builds");
    CLEANUP(strv_done) Strv argv = setup_sibling(job, "fuzz-exec");
    CLEANUP(buffer_done) Buffer printed = { 0 }, diagnostics = { 0 };
    bool forked = json_get_text(campaign, "edges_caveat") != NULL;
    Error ignored;

    for (size_t i = 0; i < json_array_size(builds); i++)
        forked |= json_get_count(json_array_get(builds, i), "fork_workers") > 0;
    if (!forked)
        return json_get_count(campaign, "coverage_edges");
    strv_add_all(&argv, job->name, job->queue);
    (void) subcommand_run(&(Subcommand){ .argv = &argv, .out = &printed, .err = &diagnostics }, &ignored);
    return number_after(buffer_text(&printed), "\tINITED cov");
}

/* The engine's edges are those of whichever variant ran last. So the queue is measured on the main one, in a
 * way that copes with the inputs on which only that one fails. */
static void measure_main_variant(const RoundJob *job, const json_t *campaign, EngineFigures *figures) {
    CLEANUP(strv_done) Strv argv = setup_sibling(job, "fuzz-measure");
    CLEANUP(buffer_done) Buffer printed = { 0 };
    Error ignored;

    strv_add(&argv, "--events");
    strv_addf(&argv, "%" PRId64, json_get_count(campaign, "id"));
    (void) subcommand_run(&(Subcommand){ .argv = &argv, .out = &printed }, &ignored);
    AUTO_JSON json_t *events = json_load_lines(buffer_text(&printed));
    figures->edges = json_get_count(json_array_get(events, 0), "measured_edges");
    figures->total_edges = json_get_count(json_array_get(events, 0), "total_edges");
}

/* libFuzzer's own counts start again after each crash, so the queue is counted on the disk. */
static EngineFigures libfuzzer_figures(const RoundJob *job, const json_t *campaign, const json_t *first) {
    static const char label[] = " PC tables (";
    AUTO_FREE char *old_log = read_head(job, campaign, CAMPAIGN_OLD_LOG);
    AUTO_FREE char *log = read_head(job, campaign, CAMPAIGN_LOG);
    AUTO_JSON json_t *last = figures_list_queue(job);
    EngineFigures figures = { .corpus_inputs = (int64_t) json_object_size(last) };

    if (job->variants.count > 0)
        measure_main_variant(job, campaign, &figures);
    else {
        figures.edges = libfuzzer_edges(job, campaign);
        figures.total_edges = number_after(strstr(old_log, label) ? old_log : log, label);
    }
    for (void *at = json_object_iter(last); at; at = json_object_iter_next(last, at))
        figures.new_inputs += !json_object_get(first, json_object_iter_key(at));
    return figures;
}

/* The main one. But that runs on AFL++ only if all do, and AFL++'s figures are those of its last attempt. */
static const RoundVariant *variant_of_figures(const RoundJob *job, const json_t *campaign) {
    const RoundVariantList *list = &job->recipe.variants;
    const RoundVariant *main_one =
        round_variant_find(list, job->variants.count > 0 ? job->variants.items[0] : NULL);
    const json_t *attempts = json_object_get(campaign, "attempts");
    const char *last = json_get_text(json_array_get(attempts, json_array_size(attempts) - 1), "variant");

    return main_one->engine->has_own_queue && last ? round_variant_find(list, last) : main_one;
}

static void put_build(const RoundJob *job, const RoundVariant *variant, json_t *result) {
    json_put_text(result, "engine", variant->engine->name);
    setup_put_replay_command(job, variant->name, result);
    if (!variant->name)
        return;
    json_put_text(result, "variant", variant->name);
    json_put_strv(result, "variants", &job->variants);
    json_put_strv(result, "failed_variants", &job->failed_variants);
}

void figures_put(const RoundJob *job, const json_t *campaign, const json_t *first, json_t *result) {
    const RoundVariant *variant = variant_of_figures(job, campaign);
    const EngineFigures figures = variant->engine->has_own_queue ? aflpp_figures(job, campaign)
                                                                 : libfuzzer_figures(job, campaign, first);
    const json_t *seconds = json_object_get(campaign, "run_seconds");

    put_build(job, variant, result);
    /* At least 1, even if a crash ended the run at once: Lodestar's schema does not allow 0. */
    json_put_count_or_null(result, "run_seconds",
                           json_is_number(seconds) ? MAX(llround(json_number_value(seconds)), 1) : ABSENT);
    json_put_count_or_null(result, "executions", json_get_count(campaign, "executions"));
    json_put_count_or_null(result, "coverage_edges", figures.edges);
    /* A library that is loaded later adds edges that the first count lacks. */
    json_put_count_or_null(result, "total_edges",
                           figures.total_edges >= figures.edges ? figures.total_edges : ABSENT);
    json_put_count_or_null(result, "corpus_inputs", figures.corpus_inputs);
    json_put_count_or_null(result, "new_inputs", figures.new_inputs);
}
