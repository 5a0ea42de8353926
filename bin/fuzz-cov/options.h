#pragma once

#include "source-map.h"

typedef struct Options {
    const char *output; /* NULL for a query */
    const char *lcov;
    bool isolate, shared, totals_only, try_host, json;
    int64_t jobs, budget, limit;
    int64_t max_len; /* 0 for none */
    Symbolizer symbolizer;
    Strv source_directories;
    Strv corpora; /* beside those among the arguments */
    Strv arguments;
} Options;

/* Each returns the exit status. */
int measure(const Options *options);
int try_host(void);
int query(const Options *options);
int write_lcov(const Options *options, const char *directory, const char *path); /* "-" for stdout */
