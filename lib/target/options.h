/* OSS-Fuzz's FUZZER.options: an INI file with a section for each engine and sanitizer. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

enum {
    FUZZER_OPTIONS_MAX = 1024
};

typedef struct FuzzerOptions {
    Strv flags;             /* [libfuzzer] as -key=value, but for dict */
    char *dictionary;       /* dict, as an absolute path, or NULL */
    char *dictionary_place; /* FILE:LINE */
    Strv sanitizers;        /* [asan] as ASAN_OPTIONS=key=value:key=value, and so on */
    Strv env;               /* [env] */
    Strv warnings;
} FuzzerOptions;

/* Reads text that came from the absolute path. */
int fuzzer_options_parse(const char *text, const char *path, FuzzerOptions *ret_options, Error *error);
void fuzzer_options_done(FuzzerOptions *options);
