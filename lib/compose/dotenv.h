/* The files of variables that Compose reads: .env, and a service's env_file. */
#pragma once

#include "compose/interpolate.h"

/* Limits on all the files that are read into one environment, taken together. */
enum {
    DOTENV_COUNT_MAX = 2048,
    DOTENV_SIZE_MAX = 1024 * 1024,
};

typedef enum DotenvFormat {
    DOTENV_COMPOSE,
    DOTENV_RAW, /* a value is the rest of its line, as `docker run --env-file` has it */
} DotenvFormat;

/* Sets in env the variables of text, which came from path. What a value refers to is looked up in
 * outer, and then in env. A bare name takes its value from outer. No message holds a value. */
int dotenv_parse(const char *text, const char *path, DotenvFormat format, const Strv *outer, Strv *env,
                 Strv *warnings, Error *error);
