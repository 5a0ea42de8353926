#include "planned.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "round/document.h"
#include "round/schema.h"

static int check_entry(const json_t *entry, Error *error) {
    static const Field fields[] = {
        { "target", &field_name, true },
        { "max_len", &field_positive, true },
        { "corpus_version", &field_positive, false },
        { "duration_seconds", &field_duration, true },
        { 0 },
    };
    return fields_check(entry, fields, error);
}

int round_plan_check(const json_t *plan, Error *error) {
    static const Field fields[] = { { "url", &field_url, false }, { 0 } };

    int r = schema_check_version(plan, error);
    if (r == 0)
        r = fields_check(plan, round_identity, error);
    if (r == 0)
        r = fields_check(plan, fields, error);
    if (r == 0)
        r = targets_check(plan, "targets", check_entry, error);
    return r;
}

int round_result_check(const json_t *document, Error *error) {
    const int r = schema_check_version(document, error) ?: fields_check(document, round_identity, error);
    if (r == 0 && result_check(json_object_get(document, "result"), error) < 0)
        return error_set(error, -EINVAL, "result: %s", error->message);
    return r;
}

const json_t *round_plan_find(const json_t *plan, const char *target) {
    const json_t *targets = json_object_get(plan, "targets");
    for (size_t i = 0; i < json_array_size(targets); i++)
        if (streq(json_get_text(json_array_get(targets, i), "target"), target))
            return json_array_get(targets, i);
    return NULL;
}

typedef struct Collection {
    const json_t *plan;
    json_t *files;   /* for each target of the plan, the path of its result, or null */
    json_t *results; /* by target */
    size_t size;     /* of all of them, as text */
} Collection;

static void collection_done(Collection *collection) {
    json_decref(collection->files);
    json_decref(collection->results);
}

static int check_belongs(const json_t *plan, const json_t *document, Error *error) {
    for (const Field *field = round_identity; field->key; field++) {
        const json_t *ours = json_object_get(plan, field->key), *its = json_object_get(document, field->key);
        if (json_equal(ours, its))
            continue;
        AUTO_FREE char *wanted = json_format(ours);
        AUTO_FREE char *found = json_format(its);
        return error_set(error, -EINVAL, "its %s is %s, and the plan's is %s", field->key, found, wanted);
    }
    return 0;
}

static int collect_file(Collection *collection, const char *path, Error *error) {
    AUTO_JSON json_t *document = NULL;

    const int r = document_read(path, ROUND_FILE_SIZE_MAX, round_result_check, &document, error);
    if (r < 0)
        return error_set(error, r, "bad result: %s", error->message);
    json_t *result = json_object_get(document, "result");
    const char *target = json_get_text(result, "target");
    const json_t *earlier = json_object_get(collection->files, target);

    if (!earlier)
        return error_set(error, -EINVAL, "unexpected result for %s: the plan has no such target; remove %s",
                         target, path);
    if (json_is_null(earlier))
        (void) json_object_set_new(collection->files, target, json_string_nocheck(path));
    if (check_belongs(collection->plan, document, error) < 0)
        return error_set(error, -EINVAL, "mismatched result for %s: %s; remove %s, or run that job again",
                         target, error->message, path);
    if (json_object_get(collection->results, target))
        return error_set(error, -EINVAL, "duplicate result for %s: %s and %s; remove one", target,
                         json_get_text(collection->files, target), path);

    (void) json_object_set(collection->results, target, result);
    collection->size += json_dumpb(result, NULL, 0, JSON_COMPACT);
    return 0;
}

static int list_results(const char *directory, Strv *paths) {
    CLEANUP(strv_done) Strv names = { 0 };
    const int r = directory_list(directory, &names);

    STRV_FOREACH (name, &names)
        if (name[0] != '.' && endswith(name, ".json"))
            strv_take(paths, path_join(directory, name));
    strv_sort(paths);
    return r == -ENOENT ? 0 : r;
}

static json_t *assemble(const Collection *collection) {
    const json_t *targets = json_object_get(collection->plan, "targets");
    json_t *round = identity_copy(collection->plan), *results = json_array();
    int64_t started_at = INT64_MAX;

    for (size_t i = 0; i < json_array_size(targets); i++) {
        json_t *result =
            json_object_get(collection->results, json_get_text(json_array_get(targets, i), "target"));
        started_at = MIN(started_at, json_get_time(result, "started_at"));
        (void) json_array_append(results, result);
    }
    (void) json_object_set(round, "url", json_object_get(collection->plan, "url") ?: json_null());
    json_put_time(round, "started_at", started_at);
    (void) json_object_set_new(round, "results", results);
    return round;
}

json_t *round_collect(const json_t *plan, const char *directory, Strv *problems) {
    CLEANUP(collection_done) Collection collection = { plan, json_object(), json_object(), 0 };
    CLEANUP(strv_done) Strv paths = { 0 };
    const json_t *targets = json_object_get(plan, "targets");
    const size_t known = problems->count;
    Error error;

    const int r = list_results(directory, &paths);
    if (r < 0) {
        strv_addf(problems, "cannot read %s: %s", directory, strerror(-r));
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(targets); i++)
        (void) json_object_set(collection.files, json_get_text(json_array_get(targets, i), "target"),
                               json_null());

    STRV_FOREACH (path, &paths) {
        if (collect_file(&collection, path, &error) < 0)
            strv_add(problems, error.message);
        if (collection.size > ROUNDS_SIZE_MAX) {
            strv_addf(problems,
                      "the results in %s come to more than %s, the most that a file of rounds may be",
                      directory, format_size(ROUNDS_SIZE_MAX).text);
            return NULL;
        }
    }
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const char *target = json_get_text(json_array_get(targets, i), "target");
        if (json_is_null(json_object_get(collection.files, target)))
            strv_addf(problems, "missing result for %s; run its job", target);
    }
    return problems->count > known ? NULL : assemble(&collection);
}
