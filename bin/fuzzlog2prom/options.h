/* fuzzlog2prom's command line. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

/* Each path or name is NULL unless given. */
typedef struct Options {
    const char *log;
    const char *output;
    const char *state;
    const char *target;
    char *prefix;
    Buffer labels; /* as metric_label() makes them */
    bool events, tee, marks, drain;
} Options;

/* Returns CLI_CONTINUE, or an exit status once it has answered or complained. */
int options_parse(int argc, char **argv, Options *options);
void options_done(Options *options);
