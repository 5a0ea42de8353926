#include "lodestar.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "round/schema.h"

#define GITHUB "https://github.com/"
#define LOWER_AND_DIGITS "abcdefghijklmnopqrstuvwxyz0123456789"
#define LAST_SECOND INT64_C(253402300799) /* of the year 9999 */

enum {
    SCHEMA_VERSION = 2,
    CAMPAIGNS_MAX = 3,
    TARGETS_MAX = 128,
};

typedef enum Form {
    FORM_SAME,
    FORM_TIME,   /* theirs is in seconds since 1970 */
    FORM_SAMPLE, /* theirs is the base64 alone */
} Form;

/* A table ends with a row that has no keys. */
typedef struct Pair {
    const char *theirs, *ours;
    Form form;
} Pair;

static const Pair round_pairs[] = {
    { "project_id", "project", FORM_SAME },
    { "repository", "repository", FORM_SAME },
    { "campaign_id", "id", FORM_SAME },
    { "ref", "ref", FORM_SAME },
    { "commit_sha", "commit", FORM_SAME },
    { "commit_timestamp", "committed_at", FORM_TIME },
    { "start_timestamp", "started_at", FORM_TIME },
    { 0 },
};

static const Pair result_pairs[] = {
    { "target", "target", FORM_SAME },
    { "corpus_version", "corpus_version", FORM_SAME },
    { "start_timestamp", "started_at", FORM_TIME },
    { "run_time_seconds", "run_seconds", FORM_SAME },
    { "edges_found", "coverage_edges", FORM_SAME },
    { "total_edges", "total_edges", FORM_SAME },
    { "corpus_count", "corpus_inputs", FORM_SAME },
    { "corpus_found", "new_inputs", FORM_SAME },
    { "unique_crashes", "crashes", FORM_SAME },
    { "unique_hangs", "timeouts", FORM_SAME },
    { "total_execs", "executions", FORM_SAME },
    { "encoded_crash", "crash_sample", FORM_SAMPLE },
    { "encoded_hang", "timeout_sample", FORM_SAMPLE },
    { 0 },
};

bool lodestar_is_legacy(const json_t *document) {
    for (size_t i = 0; i < json_array_size(document); i++) {
        const json_t *row = json_array_get(document, i);
        if (!json_get_text(row, "commit_sha") || !json_get_text(row, "encoded_failure"))
            return false;
    }
    return json_is_array(document);
}

/* Malformed values are copied as they are, for rounds_check() to refuse. */
static void import_pairs(const json_t *from, const Pair *pairs, json_t *to) {
    for (const Pair *pair = pairs; pair->ours; pair++) {
        json_t *value = json_object_get(from, pair->theirs);
        const int64_t seconds = json_get_count(from, pair->theirs);

        if (pair->form == FORM_TIME && seconds <= LAST_SECOND)
            json_put_time(to, pair->ours, seconds * SECOND);
        else if (pair->form == FORM_SAMPLE && json_is_string(value))
            (void) json_object_set_new(to, pair->ours,
                                       json_pack("{sOsb}", "input_base64", value, "minimised", 0));
        else if (value)
            (void) json_object_set(to, pair->ours, value);
    }
}

static json_t *import_result(const json_t *theirs) {
    json_t *result = must_have(json_pack("{ss}", "engine", "aflpp"));
    CLEANUP(strv_done) Strv command = { 0 };

    import_pairs(theirs, result_pairs, result);
    strv_addf(&command, "test/fuzz/zig-out/bin/repro-%s", json_get_text(result, "target") ?: "");
    json_put_strv(result, "replay_command", &command);
    return result;
}

static json_t *import_round(const json_t *campaign) {
    const json_t *theirs = json_object_get(campaign, "results");
    /* Schema 1 knew one project. */
    json_t *round =
        must_have(json_pack("{ssss}", "project", "lodestar-z", "repository", "ChainSafe/lodestar-z"));
    json_t *results = json_array();

    import_pairs(campaign, round_pairs, round);
    const char *repository = json_get_text(round, "repository");
    AUTO_FREE char *address = repository ? xasprintf(GITHUB "%s", repository) : NULL;
    json_put_text(round, "repository", address);

    AUTO_FREE char *commit = xstrdup(json_get_text(round, "commit"));
    for (char *at = commit; at && *at; at++)
        *at = (char) tolower((unsigned char) *at);
    json_put_text(round, "commit", commit);

    for (size_t i = 0; i < MIN(json_array_size(theirs), ROUND_TARGETS_MAX + 1); i++)
        (void) json_array_append_new(results, import_result(json_array_get(theirs, i)));
    (void) json_object_set_new(round, "results", results);
    return round;
}

int lodestar_import(const json_t *document, json_t **ret_rounds, Error *error) {
    const json_t *campaigns = json_object_get(document, "campaigns");
    const int64_t version = json_get_count(document, "schema_version");
    AUTO_JSON json_t *converted = round_document_new();
    AUTO_JSON json_t *rounds = json_array();

    if (!json_is_array(campaigns) || version < 1 || version > SCHEMA_VERSION)
        return error_set(error, -EINVAL,
                         "it is not Lodestar's data.json, with campaigns and a schema_version of 1 or 2");
    (void) json_object_set(converted, "rounds", rounds);
    for (size_t i = 0; i < json_array_size(campaigns); i++) {
        json_t *round = import_round(json_array_get(campaigns, i));
        (void) json_array_append_new(rounds, round);
        if (round_check(round, error) < 0)
            return error_set(error, -EINVAL, "campaigns[%zu], in the terms of fuzzpipe-rounds(5): %s", i,
                             error->message);
    }
    const int r = rounds_check(converted, error);
    if (r == 0)
        *ret_rounds = TAKE(rounds);
    return r;
}

static json_t *export_pairs(const json_t *from, const Pair *pairs) {
    json_t *to = must_have(json_object());
    for (const Pair *pair = pairs; pair->ours; pair++) {
        json_t *value = json_object_get(from, pair->ours);
        if (pair->form == FORM_TIME)
            json_put_count(to, pair->theirs, json_get_time(from, pair->ours) / SECOND);
        else if (pair->form == FORM_SAMPLE)
            (void) json_object_set(to, pair->theirs, json_object_get(value, "input_base64") ?: json_null());
        else if (value && !json_is_null(value))
            (void) json_object_set(to, pair->theirs, value);
    }
    return to;
}

static bool is_made_of(const char *text, const char *characters) {
    return text[strspn(text, characters)] == '\0';
}

/* Lodestar's reader accepts no null for a figure, and we do not invent one. */
static int check_exportable(const json_t *result, Error *error) {
    static const Field fields[] = {
        { "run_seconds", &field_positive, true },
        { "executions", &field_positive, true },
        { "coverage_edges", &field_count, true },
        { "total_edges", &field_positive, true },
        { "corpus_inputs", &field_positive, true },
        { "new_inputs", &field_count, true },
        { "crashes", &field_count, true },
        { "timeouts", &field_count, true },
        { 0 },
    };
    if (!is_made_of(json_get_text(result, "target"), LOWER_AND_DIGITS "_"))
        return error_set(error, -EINVAL, "a target's name may have only a-z 0-9 _");
    if ((json_get_count(result, "crashes") > 0 && !json_is_object(json_object_get(result, "crash_sample"))) ||
        (json_get_count(result, "timeouts") > 0 &&
         !json_is_object(json_object_get(result, "timeout_sample"))))
        return error_set(error, -EINVAL, "each kind of failure must have a sample");
    return fields_check(result, fields, error);
}

/* OWNER/NAME: the last two parts of an address or a path. */
static char *repository_slug(const char *repository) {
    AUTO_FREE char *whole = path_join("/", repository);
    for (char *colon = whole; (colon = strchr(colon, ':'));)
        *colon = '/';
    AUTO_FREE char *parent = path_dirname(whole);
    const char *name = path_basename(whole);
    const size_t size = strlen(name) - (endswith(name, ".git") ? strlen(".git") : 0);
    return xasprintf("%s/%.*s", path_basename(parent), (int) size, name);
}

static int export_round(const json_t *round, json_t *campaigns, Error *error) {
    const json_t *ours = json_object_get(round, "results");
    AUTO_FREE char *slug = repository_slug(json_get_text(round, "repository"));
    json_t *campaign = export_pairs(round, round_pairs), *results = json_array();

    (void) json_array_append_new(campaigns, campaign);
    (void) json_object_set_new(campaign, "results", results);
    json_put_text(campaign, "repository", slug);
    if (!is_made_of(json_get_text(round, "project"), LOWER_AND_DIGITS "-"))
        return error_set(error, -EINVAL, "a project's name may have only a-z 0-9 -");
    if (json_array_size(ours) > TARGETS_MAX)
        return error_set(error, -EINVAL, "it has more than %d targets", TARGETS_MAX);

    for (size_t i = 0; i < json_array_size(ours); i++) {
        const json_t *result = json_array_get(ours, i);
        if (check_exportable(result, error) < 0)
            return error_set(error, -EINVAL, "%s: %s", json_get_text(result, "target"), error->message);
        (void) json_array_append_new(results, export_pairs(result, result_pairs));
    }
    return 0;
}

int lodestar_export(const json_t *rounds, json_t **ret_document, Error *error) {
    AUTO_JSON json_t *document =
        must_have(json_pack("{sis[]}", "schema_version", SCHEMA_VERSION, "campaigns"));

    for (size_t i = 0; i < MIN(json_array_size(rounds), CAMPAIGNS_MAX); i++) {
        const json_t *round = json_array_get(rounds, i);
        if (export_round(round, json_object_get(document, "campaigns"), error) < 0)
            return error_set(error, -EINVAL, "Lodestar's schema cannot hold round %" PRId64 " of %s: %s",
                             json_get_count(round, "id"), json_get_text(round, "project"), error->message);
    }
    *ret_document = TAKE(document);
    return 0;
}
