/* The table measurement: what a campaign's corpus has covered, each time that it was measured. The
 * campaign's row repeats the latest. The tables function and reach say which functions that one
 * has reached, for a target's newest REACH_CAMPAIGNS measured campaigns. */
#pragma once

#include "db/db.h"

enum {
    MEASUREMENTS_MAX = 200, /* for each campaign, spread over its time */
    REACH_CAMPAIGNS = 20,
};

typedef struct Measurement {
    int64_t time;
    int64_t measured_edges;
    int64_t total_edges;
    int64_t unseen_counters; /* counters of the engine that total_edges leaves out */
    int64_t measured_functions;
    int64_t total_functions;
    int64_t measured_inputs;
    int64_t failed_inputs;
} Measurement;

typedef struct Function {
    char *name;
    char *file; /* "" if it is not known */
} Function;

typedef LIST_OF(Measurement) MeasurementList;
typedef LIST_OF(Function) FunctionList;

void measurement_list_done(MeasurementList *list);
void function_list_done(FunctionList *list);
json_t *measurement_to_json(const Measurement *measurement);
json_t *function_to_json(const Function *function);

/* Returns whether it is the campaign's latest. Only then may reach_add() and reach_complete() follow. */
int measurement_record(Db *db, int64_t campaign_id, const Measurement *measurement);

/* Oldest first. */
int measurement_list(Db *db, int64_t campaign_id, MeasurementList *list);

/* reach_add() notes a function that the latest measurement reached, and reach_complete() that the list is
 * whole. */
int reach_add(Db *db, int64_t campaign_id, const char *name, const char *file);
int reach_complete(Db *db, int64_t campaign_id);

/* The functions that the one campaign has reached and the other has not. */
int reach_list_beyond(Db *db, int64_t campaign_id, int64_t other_id, FunctionList *list);
