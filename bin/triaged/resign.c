/* Signing the kept reports again, when the rules or a target's pattern have changed. */
#include <fcntl.h>

#include "artifact/artifact.h"
#include "base/text.h"
#include "triaged.h"

static Signature sign_again(const Triage *triage, const Example *example, const char *report) {
    return triage_sign(triage, example->target, report, streq(example->kind, kind_name(KIND_TIMEOUT)));
}

/* Its bug keeps its id, and nothing is announced. */
static int resign_example(const Triage *triage, int64_t id) {
    CLEANUP(example_done) Example example = { 0 };
    const int r = example_get(triage->daemon.db, id, &example);
    if (r < 0)
        return r;

    CLEANUP(signature_done) Signature signature = sign_again(triage, &example, example.report);
    if (example.version != SIGNATURE_VERSION) {
        str_replace(&example.former_signature, xstrdup(example.signature));
        example.outdated = true;
    }
    /* With a new dialect, a replay may be able to ask its modules. */
    example.outdated |= signature.is_mismatch && !signature_has_suspects(&signature);
    example_set_signature(triage, &example, &signature);
    return example_save(triage->daemon.db, &example);
}

/* Whether other had the same signature before the upgrade, and has the better claim to their bug. Before the
 * example is replayed, the older of the two has. Afterwards, any other that has been replayed has. */
static bool keeps_bug(const Example *other, const Example *example) {
    if (other->id == example->id || other->witness ||
        !streq(other->former_signature ?: "", example->former_signature))
        return false;
    return example->outdated ? other->id < example->id : !other->outdated;
}

int example_separate(const Triage *triage, int64_t id) {
    CLEANUP(example_done) Example example = { 0 };
    CLEANUP(example_list_done) ExampleList others = { 0 };
    Db *db = triage->daemon.db;
    bool may_leave = false;

    int r = example_get(db, id, &example) ?: example_list(db, example.bug_id, &others);
    if (r < 0 || !example.former_signature || example.witness || !example_is_open(&example))
        return r;
    LIST_FOREACH (other, &others) {
        if (keeps_bug(other, &example) && streq(other->signature, example.signature))
            return 0;
        may_leave |= keeps_bug(other, &example);
    }
    return may_leave ? example_leave_bug(triage, &example) : 0;
}

static bool is_readable(const char *path) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    return artifact_read(AT_FDCWD, path, &contents) == 0;
}

/* New rules may tell apart two faults that had one signature. A kept artifact whose report now has another
 * signature leaves its example, and so the bug that was hidden is announced. */
static int split_off_hidden(const Triage *triage, int64_t id, Strv *unused) {
    CLEANUP(example_done) Example example = { 0 };
    CLEANUP(crash_list_done) CrashList crashes = { 0 };
    Db *db = triage->daemon.db;

    int r = example_get_brief(db, id, &example) ?: crash_list_kept(db, id, &crashes);
    LIST_FOREACH (crash, &crashes) {
        CLEANUP(finding_done) Finding finding = { .target = crash->target,
                                                  .campaign_id = crash->campaign_id,
                                                  .variant = xstrdup(example.variant),
                                                  .input = xstrdup(crash->path),
                                                  .report = xstrdup(crash->report),
                                                  .signature = sign_again(triage, &example, crash->report),
                                                  .stamp = xstrdup(example.stamp),
                                                  .runs = 1,
                                                  .reproduced = 1,
                                                  .unconfirmed = true,
                                                  .outdated = true };
        int64_t moved_to;
        if (r == 0 && !crash->unreplayed && !streq(finding.signature.id, example.signature) &&
            is_readable(crash->path))
            r = crash_file(triage, crash, &finding, &moved_to, unused);
    }
    return r;
}

static bool is_due(const Triage *triage, const Example *example) {
    AUTO_FREE char *patterns = triage_patterns(triage, example->target);
    return example->version != SIGNATURE_VERSION || !streq(example->pattern, patterns);
}

int examples_resign(const Triage *triage, const ExampleList *examples) {
    CLEANUP(strv_done) Strv unused = { 0 };
    bool any = false;

    LIST_FOREACH (example, examples)
        any |= is_due(triage, example);
    if (!any)
        return 0;

    /* Sign all examples first, since a kept artifact may turn out to belong to one of them. */
    int r = db_begin(triage->daemon.db, TRANSACTION_DURABLE);
    LIST_FOREACH (example, examples)
        if (r == 0 && is_due(triage, example))
            r = resign_example(triage, example->id);
    LIST_FOREACH (example, examples)
        if (r == 0 && example->version != SIGNATURE_VERSION)
            r = example_separate(triage, example->id);
    LIST_FOREACH (example, examples)
        if (r == 0 && example->version != SIGNATURE_VERSION && !example->passes)
            r = split_off_hidden(triage, example->id, &unused);
    return triage_commit(triage, r, &unused);
}
