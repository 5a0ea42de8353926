/* One run of an input on a build that is not the target's present one. */
#pragma once

#include "base/user.h"
#include "config/config.h"
#include "signature/signature.h"

typedef struct Replay {
    const Config *config;
    const char *target;
    const Strv *arguments; /* for fuzz-exec: which build of which target or campaign */
    const char *input;
    int signals;
    const Owner *owner; /* as whom root runs it; NULL for ourselves */
} Replay;

/* Gives the report, or NULL if the input passes. -ENOEXEC if that build cannot run it, -EAGAIN if the host is
 * too busy to tell, and -ECANCELED if we are asked to stop. */
int replay_once(const Replay *replay, char **ret_report, Error *error);

/* Signs a report by the target's own patterns. */
Signature replay_sign(const Config *config, const char *target, const char *report);
