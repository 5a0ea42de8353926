/* From findings to examples and bugs. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "campaign/layout.h"
#include "db/attempt.h"
#include "db/bug.h"
#include "digest/digest.h"
#include "triaged.h"

static void take_text(char **field, const json_t *finding, const char *key, const char *fallback) {
    str_replace(field, xstrdup(json_get_text(finding, key) ?: fallback));
}

static void take_report(Example *example, const json_t *finding, const char *pattern) {
    take_text(&example->signature, finding, "signature", "");
    take_text(&example->shape, finding, "shape", "");
    take_text(&example->title, finding, "title", "");
    take_text(&example->kind, finding, "kind", kind_name(KIND_CRASH));
    take_text(&example->file, finding, "file", NULL);
    take_text(&example->results, finding, "results", NULL);
    take_text(&example->report, finding, "report", "");
    str_replace(&example->pattern, xstrdup(pattern ?: ""));
    example->version = json_get_count(finding, "signature_version");
    example->weak = json_is_true(json_object_get(finding, "weak"));
    example->line = json_get_count(finding, "line");
}

/* Named by its contents, so that the row never points at a file that was replaced under it. */
static int keep_input(const char *state, Example *example, const char *input, char **ret_old) {
    AUTO_FREE char *directory = xasprintf("%s/" REPRODUCERS, state);
    CLEANUP(buffer_done) Buffer contents = { 0 };
    char digest[SHA1_HEX_SIZE + 1];

    int r = file_read(input, SIZE_MAX, &contents) ?: directory_make(directory, 0770);
    digest_sha1(buffer_text(&contents), contents.size, digest);
    AUTO_FREE char *path =
        xasprintf("%s/%s-%s-%.12s", directory, example->target, example->signature, digest);
    r = r ?: file_replace(path, contents.data, contents.size, 0640) ?: file_sync(path);
    if (r < 0) {
        log_warning("cannot write %s: %s", path, strerror(-r));
        return r;
    }
    if (ret_old && example->input && !streq(example->input, path))
        *ret_old = TAKE(example->input);
    str_replace(&example->input, TAKE(path));
    example->size = (int64_t) contents.size;
    return 0;
}

int example_adopt(Triage *triage, Example *example, const Replay *replay, const char *input, char **ret_old) {
    char *target = xstrdup(replay->target);

    take_report(example, replay->finding, config_pattern(&triage->daemon.config, target));
    str_replace(&example->target, target);
    str_replace(&example->stamp, xstrdup(replay->stamp));
    example->campaign_id = replay->campaign_id;
    example->passes = false;
    return keep_input(triage->daemon.config.state, example, input, ret_old);
}

int revisions_file(Db *db, int64_t bug_id, bool is_new, const char *found_at, const Replay *replay) {
    CLEANUP(bug_done) Bug bug = { 0 };
    const int r = bug_get(db, bug_id, &bug);
    if (r < 0 || (!is_new && bug.status != BUG_FIXED))
        return r;
    return bug_set_revisions(db, bug.id, found_at ?: replay->first_bad_revision, replay->first_bad_revision,
                             replay->last_good_revision);
}

/* A smaller input takes over, unless the bug is flaky and so one run says too little. */
static bool is_better(const Example *example, const Replay *replay) {
    struct stat st;
    return example->passes || (stat(replay->input, &st) == 0 && st.st_size < example->size &&
                               example->reproduced == example->runs &&
                               streq(example->shape, json_get_text(replay->finding, "shape") ?: ""));
}

int finding_file(Triage *triage, const Replay *replay, int64_t found_at, int64_t *ret_example_id,
                 char **ret_old) {
    const json_t *finding = replay->finding;
    CLEANUP(example_done) Example example = { 0 };
    CLEANUP(attempt_done) Attempt attempt = { 0 };
    Db *db = triage->daemon.db;
    int64_t id;

    const bool has_attempt = attempt_get_at(db, replay->campaign_id, found_at, &attempt) == 0;
    int r = example_match(db, replay->target, json_get_text(finding, "signature"),
                          json_get_text(finding, "shape") ?: "", &id, &example.bug_id);
    const bool is_new_bug = example.bug_id == ABSENT;
    if (r == 0 && id != ABSENT)
        r = example_get(db, id, &example);
    else if (r == 0) {
        example.runs = json_get_count(finding, "runs");
        example.reproduced = json_get_count(finding, "reproduced");
        r = is_new_bug ? bug_create(db, &example.bug_id) : 0;
    }
    if (r == 0 && (id == ABSENT || is_better(&example, replay))) {
        example.build_id = has_attempt ? attempt.build_id : ABSENT;
        example.minimised = false;
        r = example_adopt(triage, &example, replay, replay->input, ret_old) ?: example_save(db, &example);
    }
    if (r < 0)
        return r;

    /* A crash costs the engine what it cost us: a process, its start-up and its report. */
    const int64_t lost_time = (int64_t) (json_number_value(json_object_get(finding, "seconds")) * SECOND);
    *ret_example_id = example.id;
    r = example_add_hit(db, example.id, replay->target, found_at, lost_time)
            ?: revisions_file(db, example.bug_id, is_new_bug, attempt.revision, replay);
    return r ?: is_new_bug ? bug_announce(db, example.bug_id, "new") : bug_review(db, example.bug_id);
}

/* New rules may tell apart what was one. The kept reports of that stay with their bug, as further
 * examples, so that their next hit is no news. */
static int add_variants(Triage *triage, const Example *example, const char *pattern) {
    CLEANUP(crash_list_done) CrashList crashes = { 0 };
    Db *db = triage->daemon.db;
    int r = crash_list_kept(db, example->id, &crashes);

    LIST_FOREACH (crash, &crashes) {
        CLEANUP(example_done) Example variant = { .bug_id = example->bug_id,
                                                  .target = xstrdup(crash->target),
                                                  .campaign_id = crash->campaign_id,
                                                  .build_id = example->build_id,
                                                  .report = TAKE(crash->report),
                                                  .stamp = xstrdup(""),
                                                  .passes = example->passes,
                                                  .runs = 1,
                                                  .reproduced = 1 };
        int64_t id, bug_id = 0;
        example_sign(&variant, pattern, streq(example->kind, kind_name(KIND_TIMEOUT)));
        r = r ?: example_match(db, variant.target, variant.signature, variant.shape, &id, &bug_id);
        if (r == 0 && bug_id == ABSENT && keep_input(db_state(db), &variant, crash->path, NULL) == 0)
            r = example_save(db, &variant);
    }
    return r;
}

static int rebucket(Triage *triage, int64_t id, const char *pattern) {
    CLEANUP(example_done) Example example = { 0 };
    Db *db = triage->daemon.db;

    const int r = example_get(db, id, &example);
    if (r < 0)
        return r;
    const bool new_rules = example.version != SIGNATURE_VERSION;
    example_sign(&example, pattern, streq(example.kind, kind_name(KIND_TIMEOUT)));
    /* Whoever gives a pattern wants to hear of what it tells apart. */
    return example_save(db, &example) ?: new_rules ? add_variants(triage, &example, pattern) : 0;
}

int examples_rebucket(Triage *triage) {
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    Db *db = triage->daemon.db;
    int r = example_list_brief(db, &examples);

    LIST_FOREACH (example, &examples) {
        const char *pattern = config_pattern(&triage->daemon.config, example->target);
        if (r < 0 || (example->version == SIGNATURE_VERSION && streq(example->pattern, pattern ?: "")))
            continue;
        r = db_begin(db, TRANSACTION_DURABLE);
        r = db_end(db, r ?: rebucket(triage, example->id, pattern));
    }
    return r;
}
