/* fuzzpipe.yaml(5). */
#pragma once

#include "config/settings.h"
#include "event/event.h"

typedef enum Scope {
    SCOPE_AUTO,
    SCOPE_SYSTEM,
    SCOPE_USER,
} Scope;

/* How campaigns that take turns share the budget. */
typedef enum Policy {
    POLICY_EQUAL, /* by priority */
    POLICY_YIELD, /* by priority times what each has lately found */
    POLICY_COUNT,
} Policy;

extern const char *const policy_names[POLICY_COUNT];

/* What --config, --system and --user said; { 0 } if nothing. */
typedef struct ConfigChoice {
    const char *path;
    Scope scope;
} ConfigChoice;

/* One entry of sources:, and one of targets:. Only lib/target/ looks inside, by config/entries.h. */
typedef struct SourceConfig SourceConfig;
typedef struct TargetConfig TargetConfig;

/* One entry of schedules:. Nothing has checked the form of when, nor that the target exists. */
typedef struct Schedule {
    char *target;   /* NULL for an update of all */
    int64_t update; /* whether it updates, rather than starts */
    char *when;
    char *origin;      /* FILE:LINE */
    Settings settings; /* only what the entry gave */
} Schedule;

typedef enum ReceiverKind {
    RECEIVER_COMMAND,
    RECEIVER_WEBHOOK,
    RECEIVER_GITHUB, /* this and the rest are trackers */
    RECEIVER_GITLAB,
    RECEIVER_GITEA,
    RECEIVER_KIND_COUNT,
} ReceiverKind;

/* One entry of notify:. */
typedef struct Receiver {
    char *origin; /* FILE:LINE */
    ReceiverKind kind;
    Strv command;
    char *url;         /* of the webhook, or of the tracker's project */
    Severity severity; /* the lowest of which it hears */
    int64_t fixes;     /* whether it hears of fixes, as a tracker always does */

    /* For a tracker. */
    char *token_file;
    Strv labels;
    int64_t per_hour;
    int64_t disclose;  /* whether a public one gets bugs that may be vulnerabilities */
    int64_t automatic; /* whether it gets bugs without 'bug file' */
} Receiver;

static inline bool receiver_is_tracker(const Receiver *receiver) {
    return receiver->kind >= RECEIVER_GITHUB;
}

/* What names the receiver in the database, without its secrets. The caller frees it. */
char *receiver_key(const Receiver *receiver);

/* Every path is absolute, and every field has its default if the file gave none. */
typedef struct Config {
    Scope scope; /* never SCOPE_AUTO */
    char *path;  /* the file, which need not exist unless it was named */
    char *state;
    char *textfile;
    bool textfile_given;
    Strv docker;             /* the command, and any first arguments */
    int64_t disk_reserve;    /* bytes to keep free */
    int64_t disk_log;        /* bytes of log for each campaign */
    int64_t disk_keep;       /* microseconds for which a finished campaign's bulk is kept */
    int64_t disk_duplicates; /* artifacts to keep for each bug */

    /* Each is ABSENT unless given, since its default depends on the host. */
    int64_t budget_millicores;
    int64_t budget_memory;         /* bytes */
    int64_t budget_memory_percent; /* 1 to 100; never given together with budget_memory */
    int64_t budget_helper_millicores;

    Policy budget_policy;
    unsigned budget_levers; /* those that the policy may use; see policy/lever.h */

    Settings defaults; /* only what the file gave */
    char *engine_path; /* or NULL */
    Strv dialect;      /* the differential: of defaults: */
    SourceConfig *sources;
    size_t source_count;
    TargetConfig *targets;
    size_t target_count;
    Schedule *schedules;
    size_t schedule_count;
    Receiver *receivers;
    size_t receiver_count;

} Config;

/* The file that a choice leads to, for the caller to free, and whether someone has named it. */
char *config_locate(const ConfigChoice *choice, Scope *ret_scope, bool *ret_named);

/* The file that the units of a scope read, for the caller to free. */
char *config_usual_path(Scope scope);

/* Whether the units of that scope read the file at path, which is absolute. */
bool config_has_units(const char *path, Scope scope);

/* Finds and reads the configuration. Looks at no file that it names. */
int config_load(const ConfigChoice *choice, Config *ret_config, Error *error);

/* The same for text, as if it were the file at the absolute path. scope is not SCOPE_AUTO. */
int config_parse(const char *text, const char *path, Scope scope, Config *ret_config, Error *error);

/* The tracker with that project's address, or NULL. */
const Receiver *config_tracker(const Config *config, const char *url);

/* What SCOPE_AUTO means when no file is named, given which of the default files exist. */
Scope scope_choose(bool is_root, bool user_has_file, bool system_has_file);

/* Whether both have the same state and textfile directories, which a daemon cannot change. */
bool config_same_directories(const Config *a, const Config *b);

/* Whether any source has bisect: true. */
bool config_bisects(const Config *config);

/* The pattern: of a target, or NULL. */
const char *config_pattern(const Config *config, const char *target);

/* The dialect of a target: its own differential:, or else that of defaults:. See differential/dialect.h. */
const Strv *config_dialect(const Config *config, const char *target);

void config_done(Config *config);
