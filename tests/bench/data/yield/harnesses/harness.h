/* What the harnesses share. Each parses an input, and if bugs are planted, looks at what was parsed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define IN_C extern "C"
#else
#define IN_C extern
#endif

/* A longer input is ignored, which bounds recursion and memory. */
#define INPUT_MAX 4096

/* Whether PLANTED_BUGS is in the environment. The bugs themselves are in planted.c. */
IN_C bool bugs_are_planted;

/* Of a parsed name or value, for a bug in a hash table. */
IN_C uint64_t hash_of(const void *bytes, size_t size);

IN_C int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
