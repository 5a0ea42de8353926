#include <inttypes.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "protocol.h"
#include "query.h"
#include "walk.h"

static bool is_file(const char *path) {
    struct stat st;
    return stat(path, &st) == 0 && S_ISREG(st.st_mode);
}

/* Searches PATH, since a container's command often gives the fuzzer's bare name. */
static char *find_binary(const char *name) {
    AUTO_FREE char *search = strchr(name, '/') || is_file(name) ? NULL : xstrdup(getenv("PATH"));
    for (char *rest = search; rest;) {
        AUTO_FREE char *path = xasprintf("%s/%s", strsep(&rest, ":"), name);
        if (is_file(path) && access(path, X_OK) == 0)
            return TAKE(path);
    }
    return xstrdup(name);
}

/* A file that cannot be read passes for libFuzzer's, and is refused later. So does one that has libFuzzer's
 * counters, whatever else it holds. */
static void describe_harness(const Strv *arguments, Harness *harness, Strv *corpora) {
    CLEANUP(elf_image_freep) ElfImage *image = NULL;
    Error ignored;

    strv_take(&harness->command, find_binary(arguments->items[0]));
    if (elf_image_read(harness->command.items[0], &image, &ignored) == 0 &&
        (image->edges == 0 || image->has_guards))
        aflpp_recognise(image->path, harness);
    harness->protocol->split(&(Strv){ arguments->items + 1, arguments->count - 1 }, &harness->command,
                             corpora);
}

static int check_corpus(const char *path, const char *output, Error *error) {
    struct stat st, output_st;
    if (stat(path, &st) < 0 && streq(path, AFLPP_PLACEHOLDER))
        return error_set(error, -EINVAL,
                         AFLPP_PLACEHOLDER " is only for an AFL++ build; leave it out, or build the binary "
                                           "with afl-clang-fast");
    if (stat(path, &st) < 0 || access(path, R_OK) < 0)
        return error_set(error, negative_errno(), "cannot read %s: %m", path);
    if (!S_ISDIR(st.st_mode) && !S_ISREG(st.st_mode))
        return error_set(error, -EBADFD, "%s is neither a regular file nor a directory", path);
    if (stat(output, &output_st) == 0 && st.st_dev == output_st.st_dev && st.st_ino == output_st.st_ino)
        return error_set(error, -EINVAL, "%s is the corpus; choose another directory for the output", output);
    return 0;
}

static void print_summary(const Pool *pool) {
    const Results *results = &pool->store->results;
    int64_t edges = 0, reached = 0;

    for (size_t i = 0; i < results->count; i++) {
        edges += (int64_t) results->modules[i].edges;
        reached += (int64_t) module_reached(&results->modules[i]);
    }
    cli_progress(NULL);
    if (pool->strays)
        log_warning("some code of %s has no guards, and its counts may be taken for those of other edges; "
                    "build all of it with afl-clang-fast and AFL_LLVM_INSTRUMENT=PCGUARD",
                    pool->harness->command.items[0]);
    if (pool->options->json) {
        json_t *object = must_have(
            json_pack("{sI sI sI sI sI}", "measured_inputs", (json_int_t) pool->measured, "known_inputs",
                      (json_int_t) pool->known, "failed_inputs", (json_int_t) pool->failed, "measured_edges",
                      (json_int_t) reached, "total_edges", (json_int_t) edges));
        json_put_count(object, "unseen_counters", results->unseen);
        output_json(object);
        return;
    }
    if (!streq(pool->options->lcov ?: "", "-"))
        output_line("%" PRId64 " of %" PRId64 " edges reached; %" PRId64 " inputs measured, %" PRId64
                    " known, %" PRId64 " failed",
                    reached, edges, pool->measured, pool->known, pool->failed);
    warn_of_unseen(results);
}

static int run_corpora(const Options *options, const Harness *harness, const Strv *corpora, Error *error) {
    const Protocol *protocol = harness->protocol;
    CLEANUP(elf_image_freep) ElfImage *image = NULL;
    CLEANUP(store_done) Store store = { .lock = -1 };
    CLEANUP(pool_done) Pool pool = { .options = options, .harness = harness, .store = &store };
    Error ignored;

    int r = elf_image_read(harness->command.items[0], &image, error);
    STRV_FOREACH (corpus, corpora)
        if (r == 0)
            r = check_corpus(corpus, options->output, error);
    if (r == 0)
        r = store_open(&store, options->output, !options->totals_only, error);
    if (r < 0)
        return r;

    STRV_FOREACH (corpus, corpora)
        pool.expected += walk_count(corpus);
    /* Only a run can tell whether there are counters, since the tables may all be in libraries. */
    r = pool_open(&pool, error);
    if (r == -ENODATA)
        return error_set(error, r, "%s %s", image->path, protocol->no_edges);
    if (r == -ECHILD && (image->edges == 0 || image->has_guards != protocol->uses_guards))
        return error_set(error, r, "%s %s. If they are in its libraries: %s", image->path, protocol->no_edges,
                         error->message);
    STRV_FOREACH (corpus, corpora)
        if (r == 0)
            r = walk_corpus(&pool, corpus, error);
    if (r == 0)
        r = pool_drain(&pool, error);
    const int saved = store_save(&store, r < 0 ? &ignored : error);
    if (r == 0 && saved == 0)
        print_summary(&pool);
    return r ?: saved;
}

int measure(const Options *options) {
    CLEANUP(harness_done) Harness harness = { .protocol = &libfuzzer_protocol };
    CLEANUP(strv_done) Strv corpora = { 0 };
    Error error;

    if (options->arguments.count > 0)
        describe_harness(&options->arguments, &harness, &corpora);
    if (corpora.count == 0)
        return cli_usage("name a fuzzer binary, and at least one corpus directory or input");
    strv_extend(&corpora, &options->corpora);
    if (options->shared)
        (void) umask(0);
    if (run_corpora(options, &harness, &corpora, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    return options->lcov ? write_lcov(options, options->output, options->lcov) : EXIT_SUCCESS;
}
