/* Which words of a container's command name its corpus. A replay must lose those, since libFuzzer takes
 * either directories or files, and must keep all others. */
#pragma once

#include "engine/engine.h"
#include "target/target.h"

/* Where a command runs. */
typedef struct CommandPlace {
    const Config *config;
    const Target *target;
    const Engine *engine;
    const char *owner; /* of the run */
    const char *working_dir;
} CommandPlace;

/* Sets is_corpus[i] for each of the words that is surely a corpus. Where neither its place nor its name
 * tells, the daemon is asked whether it is a directory, through a container that is never started. */
int corpus_mark_words(const CommandPlace *place, const Strv *words, bool *is_corpus, Error *error);
