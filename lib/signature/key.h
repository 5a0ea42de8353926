/* What in a report tells its bug from others. */
#pragma once

#include "base/buffer.h"
#include "signature/report.h"

typedef struct Key {
    Buffer text;      /* the id is its digest */
    Buffer title;     /* says the same to a person */
    Buffer positions; /* exactly where, in this build; empty if the report does not say */
    Place place;
    bool weak;
    bool per_target; /* the text does not tell one target's bug from another's */
} Key;

void key_add(Key *key, Span field);

/* Adds where the report's failure happened, by the failure's rule. */
void key_add_location(Key *key, const Report *report, bool has_target);

void key_done(Key *key);
