/* The table alert: the latest ALERTS_MAX that Alertmanager has sent. */
#pragma once

#include "db/db.h"

enum {
    ALERTS_MAX = 10000
};

typedef struct Alert {
    int64_t id;
    int64_t received_at;
    char *status;
    char *name;
    char *target;
    int64_t starts_at;
    int64_t ends_at;
    char *alert; /* the whole of it, as JSON */
} Alert;

typedef LIST_OF(Alert) AlertList;

void alert_list_done(AlertList *list);
json_t *alert_to_json(const Alert *alert);

/* Stores all of the array "alerts" of a webhook's message, or none. */
int alert_record_all(Db *db, const json_t *alerts);

/* Newest first: up to limit with ids below before, which may be ABSENT. */
int alert_list_before(Db *db, int64_t before, int64_t limit, AlertList *list);
