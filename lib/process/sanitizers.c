#include "process/sanitizers.h"

#include "base/text.h"

#define RUST_STACKS "RUST_BACKTRACE"

static const struct {
    const char *variable;
    const char *halt;
} sanitizers[] = {
    { "ASAN_OPTIONS", "halt_on_error=1" },
    { "MSAN_OPTIONS", "halt_on_error=1" },
    { "TSAN_OPTIONS", "halt_on_error=1" },
    /* The others print a stack without being asked. */
    { "UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1" },
};

static void set_joined(Strv *env, const char *variable, const char *first, const char *second) {
    AUTO_FREE char *joined =
        xasprintf("%s%s%s", first, first[0] != '\0' && second[0] != '\0' ? ":" : "", second);
    env_set(env, variable, joined);
}

void sanitizer_prepend(Strv *env, const char *variable, const char *options) {
    set_joined(env, variable, options, env_get(env, variable) ?: "");
}

void sanitizer_append(Strv *env, const char *variable, const char *options) {
    set_joined(env, variable, env_get(env, variable) ?: "", options);
}

void sanitizers_halt(Strv *env) {
    for (size_t i = 0; i < ARRAY_SIZE(sanitizers); i++)
        sanitizer_prepend(env, sanitizers[i].variable, sanitizers[i].halt);
}

void sanitizers_halt_replay(Strv *env) {
    sanitizers_halt(env);
    if (!env_get(env, RUST_STACKS))
        env_set(env, RUST_STACKS, "1");
}

/* option is NAME=VALUE, and only its name counts. */
static bool is_given(const Strv *env, const char *option) {
    AUTO_FREE char *name = xstrndup(option, strcspn(option, "=") + 1);

    for (size_t i = 0; i < ARRAY_SIZE(sanitizers); i++) {
        AUTO_FREE char *given = xstrdup(env_get(env, sanitizers[i].variable));
        for (char *rest = given; rest;)
            if (startswith(strsep(&rest, ":, \t\r\n"), name))
                return true;
    }
    return false;
}

void sanitizers_default(Strv *env, const char *options) {
    CLEANUP(strv_done) Strv missing = { 0 };
    AUTO_FREE char *copy = xstrdup(options);

    for (char *rest = copy; rest;) {
        const char *option = strsep(&rest, ":");
        if (!is_given(env, option))
            strv_add(&missing, option);
    }
    AUTO_FREE char *joined = strv_join(&missing, ":");
    for (size_t i = 0; i < ARRAY_SIZE(sanitizers); i++)
        sanitizer_prepend(env, sanitizers[i].variable, joined);
}

void sanitizers_force(Strv *env, const char *options) {
    for (size_t i = 0; i < ARRAY_SIZE(sanitizers); i++)
        sanitizer_append(env, sanitizers[i].variable, options);
    /* ASan reads this one too, and last. */
    if (env_get(env, "LSAN_OPTIONS"))
        sanitizer_append(env, "LSAN_OPTIONS", options);
}

static bool is_no(const char *value) {
    value += strspn(value, "\"'");
    return startswith(value, "0") || startswith(value, "no") || startswith(value, "false");
}

const char *sanitizer_going_on(const Strv *env) {
    for (size_t i = 0; i < ARRAY_SIZE(sanitizers); i++) {
        AUTO_FREE char *given = xstrdup(env_get(env, sanitizers[i].variable));
        bool goes_on = false;
        for (char *rest = given; rest;) {
            const char *option = strsep(&rest, ":, \t\r\n"), *value;
            if ((value = startswith(option, "halt_on_error=")))
                goes_on = is_no(value);
            else if ((value = startswith(option, "keep_going="))) /* MSan's older name */
                goes_on = !is_no(value);
        }
        if (goes_on)
            return sanitizers[i].variable;
    }
    return NULL;
}

bool sanitizers_use(const char *variable) {
    return endswith(variable, "SAN_OPTIONS") || streq(variable, RUST_STACKS);
}
