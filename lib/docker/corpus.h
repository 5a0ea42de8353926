/* Which words of a container's command name its corpus. A replay must lose those, since libFuzzer takes
 * either directories or files, and must keep all others. */
#pragma once

#include "target/target.h"

/* Takes out the words that are surely a corpus. Where neither its place nor its name tells, the daemon is
 * asked whether a word is a directory, through a container of owner's that is never started. */
int command_drop_corpus(Strv *command, const Config *config, const Target *target, const char *owner,
                        const char *working_dir, Error *error);
