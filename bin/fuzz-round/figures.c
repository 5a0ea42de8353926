/* What the engine has said of a campaign, and what it has left in its queue. */
#include <fcntl.h>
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

/* In fork mode, libFuzzer counts some features as edges. One pass over the queue gives the true number. */
static int64_t libfuzzer_edges(const RoundJob *job, const json_t *campaign) {
    const json_t *builds = json_object_get(campaign, "builds");
    CLEANUP(strv_done) Strv argv = setup_sibling(job, "fuzz-exec");
    CLEANUP(buffer_done) Buffer printed = { 0 }, diagnostics = { 0 };
    bool forked = false;
    Error ignored;

    for (size_t i = 0; i < json_array_size(builds); i++)
        forked |= json_get_count(json_array_get(builds, i), "fork_workers") > 0;
    if (!forked)
        return json_get_count(campaign, "coverage_edges");
    strv_add_all(&argv, job->name, job->queue);
    (void) subcommand_run(&(Subcommand){ .argv = &argv, .out = &printed, .err = &diagnostics }, &ignored);
    return number_after(buffer_text(&printed), "\tINITED cov");
}

/* libFuzzer's own counts start again after each crash, so the queue is counted on the disk. */
static EngineFigures libfuzzer_figures(const RoundJob *job, const json_t *campaign, const json_t *first) {
    static const char label[] = " PC tables (";
    AUTO_FREE char *old_log = read_head(job, campaign, CAMPAIGN_OLD_LOG);
    AUTO_FREE char *log = read_head(job, campaign, CAMPAIGN_LOG);
    AUTO_JSON json_t *last = figures_list_queue(job);
    EngineFigures figures = {
        .edges = libfuzzer_edges(job, campaign),
        .total_edges = number_after(strstr(old_log, label) ? old_log : log, label),
        .corpus_inputs = (int64_t) json_object_size(last),
    };

    for (void *at = json_object_iter(last); at; at = json_object_iter_next(last, at))
        figures.new_inputs += !json_object_get(first, json_object_iter_key(at));
    return figures;
}

void figures_put(const RoundJob *job, const json_t *campaign, const json_t *first, json_t *result) {
    const EngineFigures figures = job->recipe.engine->has_own_queue ? aflpp_figures(job, campaign)
                                                                    : libfuzzer_figures(job, campaign, first);
    const json_t *seconds = json_object_get(campaign, "run_seconds");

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
