#include "differential/dialect.h"

#include "base/pattern.h"
#include "base/text.h"

const char *const dialect_keys[DIALECT_KEY_COUNT] = {
    [DIALECT_VARIABLE] = "variable", [DIALECT_LOG] = "log",       [DIALECT_MODULES] = "modules",
    [DIALECT_COMPILED] = "compiled", [DIALECT_LOADED] = "loaded", [DIALECT_ANSWER] = "answer",
    [DIALECT_MISMATCH] = "mismatch",
};

const char *const ask_names[ASK_COUNT] = {
    [ASK_ON_MISMATCH] = "mismatch", [ASK_NEVER] = "never", [ASK_ALWAYS] = "always"
};

static const char *const defaults[DIALECT_KEY_COUNT] = {
    [DIALECT_VARIABLE] = DIALECT_USUAL_VARIABLE,
    [DIALECT_LOG] = "LOG_OUTPUTS=1",
};

static int check_pattern(DialectKey key, const char *pattern, Error *error) {
    Error why;

    const int groups = pattern_check(pattern, &why);
    if (groups < 0)
        return error_set(error, groups, "%s: %s", dialect_keys[key], why.message);
    if (key == DIALECT_MISMATCH && groups > 3)
        return error_set(error, -EINVAL,
                         "mismatch has %d groups; it takes at most three: the message and two modules",
                         groups);
    if (key != DIALECT_MISMATCH && groups == 0)
        return error_set(error, -EINVAL, "%s: '%s' has no group; put ( ) around the part that counts",
                         dialect_keys[key], pattern);
    return 0;
}

static int check_value(DialectKey key, const char *value, Error *error) {
    CLEANUP(strv_done) Strv modules = { 0 };
    const size_t name_size = strcspn(value, "= \t\n");

    switch (key) {
    case DIALECT_VARIABLE:
        if (name_size == 0 || value[name_size] != '\0')
            return error_set(error, -EINVAL, "variable cannot be '%s'; write a name, like MODULES", value);
        return 0;
    case DIALECT_LOG:
        if (name_size == 0 || value[name_size] != '=')
            return error_set(error, -EINVAL, "log cannot be '%s'; write it like LOG_OUTPUTS=1", value);
        return 0;
    case DIALECT_MODULES:
        module_list_split(value, &modules);
        if (modules.count == 0 || modules.count > MODULES_MAX)
            return error_set(error, -EINVAL, "modules takes 1 to %d keys", MODULES_MAX);
        return 0;
    default:
        return check_pattern(key, value, error);
    }
}

int dialect_set(Strv *dialect, const char *key, const char *value, Error *error) {
    const int found = name_lookup(dialect_keys, DIALECT_KEY_COUNT, key);
    if (found < 0)
        return error_set(
            error, -EINVAL,
            "unknown key '%s'; there are variable, log, modules, compiled, loaded, answer and mismatch", key);
    const int r = check_value((DialectKey) found, value, error);
    if (r == 0)
        env_set(dialect, key, value);
    return r;
}

const char *dialect_get(const Strv *dialect, DialectKey key) {
    const char *given = dialect ? env_get(dialect, dialect_keys[key]) : NULL;
    return given ?: defaults[key];
}

void dialect_forward(const Strv *dialect, Strv *argv) {
    STRV_FOREACH (assignment, dialect)
        strv_addf(argv, "--differential=%s", assignment);
}

void module_list_split(const char *list, Strv *words) {
    AUTO_FREE char *copy = xstrdup(list);

    /* One more than the limit, so that a caller can tell a list that is too long. */
    for (char *rest = copy; rest && words->count <= MODULES_MAX;) {
        const char *word = strsep(&rest, ", \t\r");
        if (word[0] != '\0' && !strv_contains(words, word))
            strv_add(words, word);
    }
}
