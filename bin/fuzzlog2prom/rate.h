/* Recent speed, from the differences between counts. */
#pragma once

#include "lines/line.h"

/* Rates are kept in thousandths of an execution a second. */
#define RATE_UNIT INT64_C(1000)

typedef struct RateSample {
    Moment moment;
    int64_t count;
    int64_t lines; /* status lines so far */
} RateSample;

/* Start it as { 0 }. The window runs from one sample to the newest, and moves up in steps. */
typedef struct Rate {
    RateSample from;
    RateSample next; /* where the window will start after its next step */
    RateSample last;
    int64_t began;
} Rate;

/* Adds a sample, and returns the rate over the last one or two windows, or since the sample before
 * if that is longer ago. ABSENT if it cannot be known yet. The window is as short as the sample's
 * timing allows, but no shorter than window_min. */
int64_t rate_update(Rate *rate, RateSample sample, int64_t window_min);
