/* The keys that plans, results and the file of rounds share, and their checks.
 * Each check returns 0, or -EINVAL with an error that names the key. */
#pragma once

#include "round/rounds.h"

typedef struct FieldType {
    bool (*accepts)(const json_t *value);
    const char *form; /* ends "it must be ..." */
} FieldType;

/* A table ends with a row that has no key. */
typedef struct Field {
    const char *key;
    const FieldType *type;
    bool required; /* else it may be null or missing */
} Field;

extern const FieldType field_count, field_positive, field_duration, field_name, field_text, field_time,
    field_url, field_list;

/* The keys that identify a round, in its plan, its results and the file of rounds. */
extern const Field round_identity[];

int fields_check(const json_t *object, const Field *fields, Error *error);
int schema_check_version(const json_t *document, Error *error);

/* A new object with those keys of from. */
json_t *identity_copy(const json_t *from);

/* Sets key to the count, or to null for ABSENT. */
void json_put_count_or_null(json_t *object, const char *key, int64_t count);

/* One target's figures. */
int result_check(const json_t *result, Error *error);

/* A list of 1 to ROUND_TARGETS_MAX objects that pass check, no two with the same "target". */
int targets_check(const json_t *object, const char *key, int (*check)(const json_t *, Error *), Error *error);
