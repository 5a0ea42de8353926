#include "redact.h"

#include "base/text.h"
#include "infra.h"

#define HIDDEN "***"

void redact_put_variables(json_t *object, const Strv *env) {
    CLEANUP(strv_done) Strv hidden = { 0 };
    STRV_FOREACH (assignment, env)
        if (!startswith(assignment, MODULES "="))
            strv_addf(&hidden, "%.*s=" HIDDEN, (int) strcspn(assignment, "="), assignment);
    json_put_env(object, "env_overrides", &hidden);
}

/* Compose fills build arguments from the environment, so they may be secrets. FUZZ and CXXFLAGS are not:
 * the API shows them as fields of a target. */
static void hide_values(json_t *arguments) {
    const char *name;
    json_t *value;

    json_object_foreach (arguments, name, value) {
        if (!streq(name, "FUZZ") && !streq(name, "CXXFLAGS"))
            (void) json_string_set(value, HIDDEN);
    }
}

json_t *redact_build_args(json_t *value) {
    const char *key;
    json_t *member;

    for (size_t i = 0; i < json_array_size(value); i++)
        (void) redact_build_args(json_array_get(value, i));
    json_object_foreach (value, key, member) {
        if (streq(key, "build_args"))
            hide_values(member);
        else
            (void) redact_build_args(member);
    }
    return value;
}
