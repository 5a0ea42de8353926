/* From findings to examples and bugs. */
#include <fcntl.h>
#include <sys/stat.h>

#include "artifact/artifact.h"
#include "base/file.h"
#include "base/text.h"
#include "db/attempt.h"
#include "db/build.h"
#include "db/effort.h"
#include "digest/digest.h"
#include "state/layout.h"
#include "triaged.h"

void finding_done(Finding *finding) {
    free(finding->variant);
    free(finding->input);
    free(finding->report);
    signature_done(&finding->signature);
    json_decref(finding->answers);
    free(finding->stamp);
    free(finding->first_bad_revision);
    free(finding->last_good_revision);
    finding_list_done(&finding->comparison.witnesses);
    finding_list_done(&finding->comparison.unrelated);
    json_decref(finding->comparison.unaffected);
    free(finding->comparison.stamp);
    *finding = (Finding){ 0 };
}

void finding_list_take(FindingList *list, Finding *finding) {
    list->items = xreallocarray(list->items, list->count + 1, sizeof *finding);
    list->items[list->count++] = *finding;
    *finding = (Finding){ 0 };
}

void finding_list_done(FindingList *list) {
    LIST_FOREACH (finding, list)
        finding_done(finding);
    free(list->items);
    *list = (FindingList){ 0 };
}

void example_set_comparison(Example *example, const Comparison *comparison) {
    str_replace(&example->unaffected, comparison->unaffected ? json_format(comparison->unaffected) : NULL);
    str_replace(&example->compared, xstrdup(comparison->stamp));
}

Example example_of_finding(const Finding *finding) {
    Example example = { .runs = finding->runs,
                        .reproduced = finding->reproduced,
                        .unconfirmed = finding->unconfirmed,
                        .outdated = finding->outdated };
    example_set_comparison(&example, &finding->comparison);
    return example;
}

Signature triage_sign(const Triage *triage, const char *target, const char *report, bool hung) {
    const Config *config = &triage->daemon.config;
    const SignatureOptions options = { .target = target,
                                       .pattern = config_pattern(config, target),
                                       .hung = hung,
                                       .mismatch =
                                           dialect_get(config_dialect(config, target), DIALECT_MISMATCH) };
    return signature_of(report, strlen(report), &options);
}

char *triage_patterns(const Triage *triage, const char *target) {
    const Config *config = &triage->daemon.config;
    AUTO_FREE char *dialect = strv_join(config_dialect(config, target), "\n");
    const char *pattern = config_pattern(config, target) ?: "";
    return xasprintf("%s%s%s", pattern, dialect[0] ? "\n" : "", dialect);
}

void example_set_signature(const Triage *triage, Example *example, const Signature *signature) {
    str_replace(&example->signature, xstrdup(signature->id));
    str_replace(&example->shape, xstrdup(signature->shape ?: ""));
    str_replace(&example->pattern, triage_patterns(triage, example->target));
    str_replace(&example->kind, xstrdup(kind_name(signature->kind)));
    str_replace(&example->title, xstrdup(signature->title));
    str_replace(&example->file, xstrdup(signature->file));
    str_replace(&example->results, xstrdup(signature->results));
    str_replace(&example->suspects,
                signature_has_suspects(signature) ? json_format_strv(&signature->vote.suspects) : NULL);
    str_replace(&example->answers,
                signature->is_mismatch && signature->answers ? json_format(signature->answers) : NULL);
    example->version = SIGNATURE_VERSION;
    example->severity = signature->severity;
    example->weak = signature->weak;
    example->line = signature->line;
}

/* The copy is named by its contents, so a file that a row points at is never overwritten with other bytes. */
static int keep_input(const char *state, Example *example, const char *input, Strv *unused) {
    AUTO_FREE char *directory = xasprintf("%s/" REPRODUCERS, state);
    CLEANUP(buffer_done) Buffer contents = { 0 };
    char digest[SHA1_HEX_SIZE + 1];

    int r = artifact_read(AT_FDCWD, input, &contents) ?: directory_make(directory, 0770);
    digest_sha1(buffer_text(&contents), contents.size, digest);
    AUTO_FREE char *path =
        xasprintf("%s/%s-%s-%.12s", directory, example->target, example->signature, digest);
    if (r == 0)
        r = file_replace(path, contents.data, contents.size, 0640);
    if (r == 0)
        r = file_sync(path);
    if (r < 0) {
        log_warning("cannot write %s: %s", path, strerror(-r));
        return r;
    }
    if (example->input)
        strv_take(unused, TAKE(example->input));
    example->input = TAKE(path);
    example->size = (int64_t) contents.size;
    return 0;
}

int example_adopt(const Triage *triage, Example *example, const Finding *finding, Strv *unused) {
    str_replace(&example->target, xstrdup(finding->target));
    str_replace(&example->variant, xstrdup(finding->variant));
    str_replace(&example->report, xstrdup(finding->report));
    str_replace(&example->stamp, xstrdup(finding->stamp));
    example_set_signature(triage, example, &finding->signature);
    example->campaign_id = finding->campaign_id;
    return keep_input(triage->daemon.config.state, example, finding->input, unused);
}

int triage_commit(const Triage *triage, int r, const Strv *unused) {
    r = db_end(triage->daemon.db, r);
    STRV_FOREACH (path, unused)
        if (r == 0 && example_has_input(triage->daemon.db, path) == 0)
            (void) unlink(path);
    return r;
}

/* Whether the finding's input should replace the example's. It may show another fault with the same
 * signature. So a smaller input takes over only if it fails at exactly the same place, and only until the
 * example has been minimised. It never does for a flaky bug, where one run says too little. */
static bool is_better(const Triage *triage, const Example *example, const Finding *finding) {
    CLEANUP(signature_done) Signature own = triage_sign(triage, example->target, example->report, false);
    struct stat st;

    return !example->minimised && example->reproduced == example->runs &&
           streq(example->variant ?: "", finding->variant ?: "") && streq(own.id, finding->signature.id) &&
           streq(own.site, finding->signature.site) &&
           streq(example->shape, finding->signature.shape ?: "") && stat(finding->input, &st) == 0 &&
           st.st_size < example->size;
}

/* The attempt that found the input may have run another variant. */
static int find_build(Db *db, const Attempt *attempt, const Finding *finding, int64_t *ret_id) {
    if (finding->variant && !streq(finding->variant, attempt->variant ?: ""))
        return build_find_id(db, finding->stamp, ret_id);
    *ret_id = attempt->number > 0 ? attempt->build_id : ABSENT;
    return 0;
}

/* Whether the example is from before its target gained or lost its variants, and has found no place since. */
static bool is_left_behind(const Example *example, const Finding *finding) {
    return !example->variant != !finding->variant;
}

int finding_file(const Triage *triage, const Finding *finding, int64_t found_at, int64_t split_from,
                 int64_t *ret_example_id, Strv *unused) {
    CLEANUP(example_done) Example example = example_of_finding(finding);
    CLEANUP(attempt_done) Attempt attempt = { 0 };
    Db *db = triage->daemon.db;
    Filing filing;

    (void) attempt_get_at(db, finding->campaign_id, found_at, &attempt);
    int r = finding_match(triage, finding, &filing);
    const bool is_new_bug = filing.bug_id == ABSENT;
    example.bug_id = filing.bug_id;
    if (r == 0 && filing.example_id != ABSENT)
        r = example_get(db, filing.example_id, &example);
    else if (r == 0 && is_new_bug)
        r = bug_create(db, split_from, &example.bug_id);
    if (r == 0 && (filing.example_id == ABSENT || filing.narrows || is_left_behind(&example, finding) ||
                   is_better(triage, &example, finding))) {
        example.minimised = false;
        str_replace(&example.silent_modules, NULL);
        r = find_build(db, &attempt, finding, &example.build_id)
                ?: example_adopt(triage, &example, finding, unused);
    }
    example.waived = false;
    r = r ?: example_save(db, &example);
    if (r == 0 && filing.narrows)
        r = example_merge_bugs(triage, &example);
    if (r == 0 && filing.outranked_id > 0)
        r = example_set_outranked(db, filing.outranked_id);
    r = r ?: witnesses_file(triage, example.bug_id, finding, unused);
    /* The replay's time is our estimate of what the engine lost: a process, its start-up and its report. */
    r = r ?: example_add_hit(db, example.id, finding->target, found_at, finding->cost);
    if (r == 0 && is_new_bug && finding->is_fresh)
        r = effort_add_bug(db, finding->campaign_id, found_at);
    if (r < 0)
        return r;

    const Revisions revisions = { .found = attempt.revision ?: finding->first_bad_revision,
                                  .first_bad = finding->first_bad_revision,
                                  .last_good = finding->last_good_revision };
    *ret_example_id = example.id;
    if (!is_new_bug)
        return bug_review(db, example.bug_id, &revisions);
    return bug_set_revisions(db, example.bug_id, &revisions) ?: bug_announce(db, example.bug_id, "new");
}

int crash_file(const Triage *triage, const Crash *crash, const Finding *finding, int64_t *ret_example_id,
               Strv *unused) {
    Triaged triaged = { .verdict = "not_reproduced", .example_id = ABSENT, .report = finding->report };
    Db *db = triage->daemon.db;

    *ret_example_id = ABSENT;
    /* Keep the newest files, so that old noise cannot crowd out what a new build does. Keep at least one,
     * since these crashes have no bug whose reproducer could stand in for them. */
    if (!finding->report)
        return queue_finish(db, crash->id, &triaged)
                   ?: queue_retire_unreproduced(db, crash->id, MAX(triage->daemon.config.disk_duplicates, 1));

    int r = crash->example_id != ABSENT ? example_remove_hit(db, crash->example_id, crash->target) : 0;
    r = r ?: finding_file(triage, finding, crash->discovered_at, crash->bug_id, ret_example_id, unused);
    triaged.verdict = finding->reproduced < finding->runs ? "flaky" : "reproducible";
    triaged.example_id = *ret_example_id;
    return r ?: crash_keep(triage, crash, triaged, finding->signature.site);
}

int example_leave_bug(const Triage *triage, const Example *example) {
    Db *db = triage->daemon.db;
    int64_t bug_id;

    int r = example_find_bug(db, example, &bug_id);
    const bool is_new = r == 0 && bug_id == ABSENT;
    if (is_new)
        r = bug_create(db, example->bug_id, &bug_id);
    if (r == 0)
        r = example_move(db, example->id, bug_id);
    if (r == 0)
        r = bug_review(db, example->bug_id, &(Revisions){ 0 });
    return r == 0 && is_new ? bug_announce(db, bug_id, "new") : r;
}
