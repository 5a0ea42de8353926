/* Troubles: what keeps fuzzpipe from its work just now. They are found by looking, and stored nowhere, since
 * the database may be what is wrong. Status, doctor, the metric and the notices all show these. */
#pragma once

#include "base/list.h"
#include "config/config.h"
#include "db/db.h"
#include "event/json.h"

typedef enum TroubleKind {
    TROUBLE_CONFIGURATION,
    TROUBLE_STATE,
    TROUBLE_DISK,
    TROUBLE_DATABASE,
    TROUBLE_DAEMON,
    TROUBLE_CAMPAIGN,
    TROUBLE_RECEIVER,
    TROUBLE_KIND_COUNT,
} TroubleKind;

extern const char *const trouble_kind_names[TROUBLE_KIND_COUNT];

typedef struct Trouble {
    TroubleKind kind;
    char *subject; /* a path, a daemon's unit, a campaign's instance, or a receiver's place in the file */
    char *message;
    char *cure;
    bool is_consequence; /* a daemon's or a campaign's, while one of the first four kinds explains it */
} Trouble;

typedef LIST_OF(Trouble) TroubleList;

/* The units that are to run while a campaign does. Ends with NULL. */
extern const char *const daemon_units[];

/* config is the last that could be loaded, or the recalled one. Access to the state is judged only if we are
 * the user who runs the campaigns. If the database is closed to us, the campaigns are read from opened, which
 * may be NULL. */
void troubles_find(const Config *config, bool is_their_user, Db *opened, TroubleList *list);

const Trouble *trouble_find(const TroubleList *list, TroubleKind kind, const char *subject); /* or NULL */
json_t *trouble_to_json(const Trouble *trouble);
void trouble_list_done(TroubleList *list);
