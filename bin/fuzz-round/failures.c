/* How many inputs failed, and one small one of each kind. */
#include <fcntl.h>
#include <inttypes.h>
#include <resolv.h> /* b64_ntop */

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "db/crash.h"
#include "db/example.h"
#include "job.h"
#include "process/spawn.h"
#include "subcommand.h"

enum {
    TITLE_SIZE_MAX = 1024
};

/* The target could have put a link in an artifact's place. */
static int read_input(const char *path, Buffer *input) {
    AUTO_CLOSE int fd = file_open_regular(AT_FDCWD, path);
    buffer_clear(input);
    return fd < 0 ? fd : fd_read_all(fd, ROUND_SAMPLE_SIZE_MAX, input);
}

/* Triage keeps only so many artifacts of a bug, so a bug that earlier rounds have seen may have none from
 * this one. Its reproducer then stands in. */
static int read_failure(Db *db, const Crash *crash, Buffer *input) {
    CLEANUP(example_done) Example example = { 0 };
    const int r = read_input(crash->path, input);
    if (r == 0 || crash->example_id == ABSENT)
        return r;
    return example_get(db, crash->example_id, &example) ?: read_input(example.input, input);
}

static bool is_unreproduced(const Crash *crash) {
    return crash->verdict && streq(crash->verdict, "not_reproduced");
}

static bool is_better(const Crash *crash, const Crash *best) {
    /* Its file is gone, and it has no bug whose reproducer could stand in. */
    if (is_unreproduced(crash) && !crash->kept)
        return false;
    if (!best)
        return true;
    if (is_unreproduced(crash) != is_unreproduced(best))
        return is_unreproduced(best);
    return crash->size <= best->size;
}

/* Yields fuzz-triage's finding, or NULL if it had none to give. */
static int minimise(const RoundJob *job, const char *variant, const Buffer *input, bool is_hang,
                    const char *output, json_t **ret_finding, Error *error) {
    AUTO_FREE char *copy = path_join(job->work, "failure");
    CLEANUP(strv_done) Strv argv = { 0 }, exec = setup_sibling(job, "fuzz-exec");
    CLEANUP(buffer_done) Buffer printed = { 0 };

    const int r = file_replace(copy, buffer_text(input), input->size, 0644);
    if (r < 0)
        return error_set(error, r, "cannot write %s: %m", copy);
    strv_take(&argv, process_sibling("fuzz-triage"));
    /* fuzz-exec keeps the time of each run, since it knows the target's timeout. */
    strv_add_all(&argv, "minimise", "--budget=1d", "--target", job->target, "-o", output);
    strv_add(&argv, is_hang ? "--runs=1" : "--runs=5");
    strv_addf(&argv, "--for=%" PRId64 "ms", job->recipe.minimise_time / MSEC);
    strv_add_all(&argv, copy, "--");
    strv_extend(&argv, &exec);
    if (variant)
        strv_addf(&argv, "--variant=%s", variant);
    strv_add(&argv, job->name);

    const int status = subcommand_run(&(Subcommand){ .argv = &argv, .out = &printed }, error);
    *ret_finding = status == 0 ? json_loads(buffer_text(&printed), 0, NULL) : NULL;
    return MIN(status, 0);
}

static json_t *sample_new(const Buffer *input, bool minimised, const char *title) {
    const size_t room = input->size / 3 * 4 + 5;
    AUTO_FREE char *encoded = xcalloc(room, 1);
    AUTO_FREE char *short_title = title && title[0] ? xstrndup(title, strnlen(title, TITLE_SIZE_MAX)) : NULL;

    (void) b64_ntop((const unsigned char *) buffer_text(input), input->size, encoded, room);
    json_t *sample =
        must_have(json_pack("{sssbsn}", "input_base64", encoded, "minimised", minimised, "title"));
    json_put_text(sample, "title", short_title);
    return sample;
}

static int put_sample(const RoundJob *job, Db *db, const Crash *crash, const char *key, json_t *result,
                      Error *error) {
    AUTO_FREE char *output = path_join(job->work, key);
    CLEANUP(buffer_done) Buffer input = { 0 }, smaller = { 0 };
    AUTO_JSON json_t *finding = NULL;

    (void) json_object_set_new(result, key, json_null());
    if (!crash || read_failure(db, crash, &input) < 0)
        return 0;
    const bool is_hang = kind_from_name(crash->kind) == KIND_TIMEOUT;
    const char *main_variant = job->variants.count > 0 ? job->variants.items[0] : NULL;
    const char *variant = crash->variant;
    int r = 0;

    /* The main variant's report says most, if the input fails there too. */
    if (job->recipe.minimise_time > 0) {
        r = minimise(job, main_variant, &input, is_hang, output, &finding, error);
        if (json_get_text(finding, "title"))
            variant = main_variant;
        else if (r == 0 && variant && !streq_or_null(variant, main_variant)) {
            json_decref(TAKE(finding));
            r = minimise(job, variant, &input, is_hang, output, &finding, error);
        }
    }
    const bool minimised = json_get_text(finding, "minimised_path") && read_input(output, &smaller) == 0;
    json_t *sample = sample_new(minimised ? &smaller : &input, minimised, json_get_text(finding, "title"));
    if (variant) {
        json_put_text(sample, "variant", variant);
        setup_put_replay_command(job, variant, sample);
    }
    (void) json_object_set_new(result, key, sample);
    return r;
}

int failures_put(const RoundJob *job, int64_t campaign_id, json_t *result, Error *error) {
    static const struct {
        const char *count_key, *sample_key;
        unsigned kinds;
    } classes[] = {
        { "crashes", "crash_sample", 1U << KIND_CRASH | 1U << KIND_LEAK | 1U << KIND_OOM },
        { "timeouts", "timeout_sample", 1U << KIND_TIMEOUT },
    };
    CLEANUP(crash_list_done) CrashList crashes = { 0 };
    AUTO_DB Db *db = NULL;

    int r = db_open(job->host.state, DB_READ, &db, error);
    if (r == 0 && crash_list(db, &(CrashFilter){ campaign_id, NULL, ABSENT }, &crashes) < 0)
        return error_set(error, -EIO, "%s", db_message(db));
    for (size_t i = 0; r == 0 && i < ARRAY_SIZE(classes); i++) {
        const Crash *best = NULL;
        int64_t count = 0;

        LIST_FOREACH (crash, &crashes) {
            const int kind = kind_from_name(crash->kind);
            if (kind < 0 || !(classes[i].kinds & 1U << kind))
                continue;
            count++;
            best = is_better(crash, best) ? crash : best;
        }
        json_put_count(result, classes[i].count_key, count);
        r = put_sample(job, db, best, classes[i].sample_key, result, error);
    }
    return r;
}
