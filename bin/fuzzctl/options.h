/* The command line. Both functions return CLI_CONTINUE or the exit status. */
#pragma once

#include "verbs.h"

enum {
    TAKES_SETTINGS = 1 << 0,
    TAKES_JSON = 1 << 1,
    TAKES_ACTOR = 1 << 2,
    TAKES_ALL = 1 << 3,
    TAKES_UNLESS_LIVE = 1 << 4,
    TAKES_FOLLOW = 1 << 5,
    TAKES_IF_DUE = 1 << 6,
    TAKES_SUBVERB = 1 << 7, /* as its first argument */
    TAKES_GATE = 1 << 8,
    TAKES_DEBUGGING = 1 << 9,
};

/* What stands before the verb. Leaves optind at that. */
int options_parse_front(int argc, char **argv, Call *call);

/* argv starts with the verb. */
int options_parse_verb(int argc, char **argv, unsigned takes, Call *call);
