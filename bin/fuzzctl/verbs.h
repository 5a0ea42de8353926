/* The verbs that are fuzzctl's own. Each returns the exit status. */
#pragma once

#include "cli/config-options.h"
#include "control/control.h"

typedef struct Call {
    ConfigChoice choice;
    Settings overrides;
    int64_t until;
    char *actor;
    bool all;
    bool unless_live;
    bool follow;
    bool json;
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

/* Loads the configuration, opens the database and fills call->control. */
int call_open(Call *call, DbAccess access);

/* Reports the database's last failure. */
int call_fail(const Call *call);

/* Says in one line, or one object, what has become of a campaign. */
void call_report(const Call *call, const Campaign *campaign);
