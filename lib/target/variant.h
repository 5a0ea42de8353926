/* A variant is one of several builds of a target, such as one with ASan and one without. They share the
 * target's name, corpus, history and bugs. Each is a whole Target, and the one that target_find() gives holds
 * the others. That is the main variant: of those that can run, the one whose reports say most. So code that
 * needs just one build, as to measure or minimise a corpus, need not know of variants. */
#pragma once

#include "target/target.h"

/* At least 1. */
size_t target_variant_count(const Target *target);

/* Number 0 is the target itself. A variant that cannot run has a problem. */
const Target *target_variant_at(const Target *target, size_t index);

/* The variant of that name, or NULL. */
const Target *target_variant_named(const Target *target, const char *name);

/* Takes variant over, as the last of target's others. */
void target_add_variant(Target *target, Target *variant);

/* Adds the names of a variant's sanitizers as -fsanitize= has them, or "unknown"; none for a plain build. */
void target_sanitizer_names(const Target *variant, Strv *names);

/* -EINVAL if the setting variant names one that the target lacks, or that cannot run. */
int target_check_pinned(const Target *target, Error *error);

/* Makes the variant of that name the one that holds the others. NULL changes nothing.
 * -ENOENT, naming those that there are, if there is none. */
int target_use_variant(Target *target, const char *name, Error *error);
