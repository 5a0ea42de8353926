/* What the names that libFuzzer, AFL++ and honggfuzz give their files say about them. */
#pragma once

#include <stdbool.h>

#include "event/event.h"

/* False for a temporary, and for the notes that an engine keeps among its artifacts. */
bool artifact_name_is_candidate(const char *name);

/* KIND_CRASH unless name, or the path of its directory, says otherwise. */
Kind artifact_name_kind(const char *dir, const char *name);

/* The SHA-1 that the content should have, as a pointer into name, or NULL if name does not say. */
const char *artifact_name_sha1(const char *name);

/* What libFuzzer puts before the SHA-1 in the name of an artifact of that kind. */
const char *artifact_name_prefix(Kind kind);
