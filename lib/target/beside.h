/* The files that lie beside a native program NAME: OSS-Fuzz's NAME.options, NAME.dict and
 * NAME_seed_corpus.zip, and NAME.cmplog. */
#pragma once

#include "target/source.h"

#define COMPANION_SUFFIX ".cmplog"

/* Applies them to a target whose command so far is only its program. command is the one that the user has
 * given. own may be NULL. */
void beside_add_files(Target *target, const TargetConfig *own, const Strv *command, Strv *warnings);

/* Gives each variant the options, dictionary and seeds that it lacks, from the first that has them. Variants
 * with a problem neither give nor get any. */
void beside_share_files(Target *variants, size_t count, const TargetConfig *own);
