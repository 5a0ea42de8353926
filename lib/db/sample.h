/* The table sample: a campaign's figures over its run time. However long it runs, it keeps at
 * most SAMPLES_MAX of them, evenly spread, and always the first and the latest. */
#pragma once

#include "db/db.h"
#include "event/edges.h"

enum {
    SAMPLES_MAX = 200
};

typedef struct Sample {
    int64_t time;
    int64_t run_time;
    int64_t executions;
    double exec_per_second;
    int64_t coverage_edges;
    EdgesCaveat edges_caveat;
    int64_t features;
    int64_t corpus_inputs;
} Sample;

typedef LIST_OF(Sample) SampleList;

void sample_list_done(SampleList *list);
json_t *sample_to_json(const Sample *sample);

/* Takes a sample of the campaign's row as it stands. */
int sample_take(Db *db, int64_t campaign_id);

/* Oldest first. Variants differ in speed and in what they count, so a sample that was taken while another
 * than the campaign's coverage_variant ran has only its times and executions. */
int sample_list(Db *db, int64_t campaign_id, SampleList *list);
