/* Keeping a build of ours away from the user's files. We change the paths in a command, but not those in a
 * script that it runs. So where the host allows it, our folders are also mounted over the user's. */
#pragma once

#include "scratch.h"

/* Adds the words that go before the command. */
int guard_choose(const Scratch *scratch, Strv *words, Error *error);
