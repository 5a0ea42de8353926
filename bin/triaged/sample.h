/* The inputs of a survey: copies of some of a target's corpus, and of its reproducers. */
#pragma once

#include "job.h"
#include "target/target.h"

typedef struct InputSample {
    Strv paths;
    size_t bytes;
    bool is_partial; /* the corpus has more */
    char *failure;   /* why the corpus cannot be read, or NULL */
} InputSample;

/* Replaces the sample with one of up to limit inputs of the corpus. */
int input_sample_take(JobContext *job, const Target *target, size_t limit, InputSample *sample);
void input_sample_done(InputSample *sample);
