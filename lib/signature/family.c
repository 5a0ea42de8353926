#include "signature/family.h"

typedef struct Member {
    const char *type;
    const char *words; /* in the message; NULL for any */
    const char *family;
} Member;

/* A heap overflow is in no family: UBSan does not see it, and its key keeps ASan's READ or WRITE. */
static const Member members[] = {
    { "SEGV", NULL, FAMILY_SEGV },
    { UNDEFINED_BEHAVIOUR, "null pointer", FAMILY_SEGV },
    { "BUS", NULL, "BUS" },
    { "FPE", NULL, "FPE" },
    { UNDEFINED_BEHAVIOUR, "division ", "FPE" },
    { "stack-buffer-overflow", NULL, FAMILY_ARRAY_BOUNDS },
    { "stack-buffer-underflow", NULL, FAMILY_ARRAY_BOUNDS },
    { "dynamic-stack-buffer-overflow", NULL, FAMILY_ARRAY_BOUNDS },
    { "global-buffer-overflow", NULL, FAMILY_ARRAY_BOUNDS },
    { UNDEFINED_BEHAVIOUR, " out of bounds for type", FAMILY_ARRAY_BOUNDS },
    { UNDEFINED_BEHAVIOUR, " with insufficient space ", FAMILY_ARRAY_BOUNDS },
    /* UBSan words each of these in several ways, depending on the input. */
    { UNDEFINED_BEHAVIOUR, "shift ", "shift" },
    { UNDEFINED_BEHAVIOUR, " overflowed to ", "pointer overflow" },
    { UNDEFINED_BEHAVIOUR, "call to function ", "function type" },
};

const char *family_of(const ReportedFailure *failure) {
    for (size_t i = 0; i < ARRAY_SIZE(members); i++)
        if (span_is(failure->type, members[i].type) &&
            (!members[i].words || span_has(failure->message, members[i].words)))
            return members[i].family;
    return NULL;
}
