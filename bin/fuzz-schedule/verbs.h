/* Each verb logs its own failure, and returns the exit status. */
#pragma once

#include "config/options.h"

typedef struct Options {
    ConfigChoice config;
    bool json;
    const char *argument; /* for a verb that takes one */
} Options;

int verb_list(const Options *options);
int verb_generate(const Options *options);
int verb_apply(const Options *options);
int verb_start(const Options *options);
