#include "round/rounds.h"

#include <inttypes.h>

#include "round/document.h"
#include "round/schema.h"

int round_check(const json_t *round, Error *error) {
    static const Field fields[] = { { "started_at", &field_time, true },
                                    { "url", &field_url, false },
                                    { 0 } };
    int r = fields_check(round, round_identity, error);
    if (r == 0)
        r = fields_check(round, fields, error);
    return r < 0 ? r : targets_check(round, "results", result_check, error);
}

int rounds_check(const json_t *document, Error *error) {
    static const Field fields[] = { { "rounds", &field_list, true }, { 0 } };
    const json_t *rounds = json_object_get(document, "rounds");
    AUTO_JSON json_t *seen = json_object();

    if (json_is_array(document) || json_object_get(document, "campaigns"))
        return error_set(error, -EINVAL,
                         "it looks like Lodestar's data.json; convert it with 'fuzz-round import'");
    const int r = schema_check_version(document, error) ?: fields_check(document, fields, error);
    if (r < 0)
        return r;

    for (size_t i = 0; i < json_array_size(rounds); i++) {
        const json_t *round = json_array_get(rounds, i);
        if (round_check(round, error) < 0)
            return error_set(error, -EINVAL, "rounds[%zu]: %s", i, error->message);
        AUTO_FREE char *name =
            xasprintf("%" PRId64 " of %s", json_get_count(round, "id"), json_get_text(round, "project"));
        if (json_object_get(seen, name))
            return error_set(error, -EINVAL, "it has round %s twice; keep one", name);
        (void) json_object_set_new(seen, name, json_true());
    }
    return 0;
}

int rounds_read(const char *path, json_t **ret_document, Error *error) {
    return document_read(path, ROUNDS_SIZE_MAX, rounds_check, ret_document, error);
}

json_t *round_document_new(void) {
    return must_have(json_pack("{si}", "schema_version", ROUND_SCHEMA_VERSION));
}

static bool same_value(const json_t *a, const json_t *b, const char *key) {
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool goes_before(const json_t *a, const json_t *b) {
    const int64_t lead = json_get_time(a, "started_at") - json_get_time(b, "started_at");
    return lead != 0 ? lead > 0 : json_get_count(a, "id") > json_get_count(b, "id");
}

bool rounds_add(json_t *rounds, json_t *round, int64_t keep) {
    size_t place = 0;
    int64_t kept = 0;
    bool stays = true;

    while (place < json_array_size(rounds) && goes_before(json_array_get(rounds, place), round))
        place++;
    (void) json_array_insert(rounds, place, round);

    for (size_t i = 0; i < json_array_size(rounds);) {
        const json_t *other = json_array_get(rounds, i);
        const bool replaced = other != round && same_value(other, round, "id");
        if (same_value(other, round, "project") && (replaced || ++kept > keep)) {
            stays &= other != round;
            (void) json_array_remove(rounds, i);
        } else
            i++;
    }
    return stays;
}
