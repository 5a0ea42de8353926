/* Keeps secrets out of replies: the values of variables and of build arguments are shown as "***". */
#pragma once

#include "base/strv.h"
#include "event/json.h"

/* Adds env to object as env_overrides, with the values hidden. It leaves out MODULES, which has its own key.
 */
void redact_put_variables(json_t *object, const Strv *env);

/* Hides the values of build arguments anywhere within value, and returns it. */
json_t *redact_build_args(json_t *value);
