/* The dictionary that a fuzzer's words name. */
#pragma once

#include "target/target.h"

/* The path within the word at that index, if it gives a dictionary: as -dict=PATH or, to AFL++, as
 * -x PATH or -xPATH. Otherwise NULL. */
const char *dictionary_at(const Strv *words, size_t index, EngineKind engine);

/* The target's dictionaries, for a message; NULL if it names none. The caller frees it. */
char *dictionary_names(const Target *target);
