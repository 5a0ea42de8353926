/* What requests and replies both take from the API of bitcoinfuzz-infra, whose clients we serve. */
#pragma once

/* The variable that its field "modules" stands for. */
#define MODULES "MODULES"

enum {
    /* Its cpu_quota is microseconds of CPU in each 100 ms. */
    QUOTA_PER_MILLICORE = 100
};
