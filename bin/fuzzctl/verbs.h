/* The verbs that are fuzzctl's own. Each returns the exit status. */
#pragma once

#include "config/options.h"
#include "control/control.h"

typedef struct Call {
    ConfigChoice choice;
    Settings overrides;
    int64_t until;
    char *actor;
    bool all;
    bool unless_live;
    bool build;
    bool if_due;
    bool follow;
    bool json;
    const char *baseline;
    bool new_only;
    const char *program; /* --with */
    bool gdb;
    const char *subverb;
    Strv arguments;

    Config config;
    Control control;
} Call;

int verb_run(Call *call);
int verb_start(Call *call);
int verb_stop(Call *call);
int verb_pause(Call *call);
int verb_resume(Call *call);
int verb_status(Call *call);
int verb_logs(Call *call);
int verb_repro(Call *call);
int verb_triage(Call *call);
int verb_corpus(Call *call);

/* Loads the configuration, opens the database and fills call->control. */
int call_open(Call *call, DbAccess access);

/* Its two steps, for a verb that goes on without the database. The second returns a negative errno. */
int call_load(Call *call);
int call_connect(Call *call, DbAccess access, Error *error);

/* Reports the database's last failure. */
int call_fail(const Call *call);

/* Says in one line, or one object, what has become of a campaign. */
void call_report(const Call *call, const Campaign *campaign);

/* The start of a command that runs another of our programs on the same configuration. */
Strv call_sibling(const Call *call, const char *program);

/* The targets that the arguments name, or with --all every one. The configuration has been loaded. */
int call_find_targets(const Call *call, TargetList *list);

/* build.c: has what is missing built, if the caller or the terminal says so. With --all, adds the targets
 * that stay unbuilt. Returns a status; EXIT_AGAIN if the build was interrupted. */
int offer_build(const Call *call, Strv *unbuilt);
