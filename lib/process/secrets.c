#include "process/secrets.h"

#include "base/text.h"
#include "process/sanitizers.h"

enum {
    /* Room for a switch, a number or a mode, and too little for a token. */
    SHORT_VALUE_SIZE = 12
};

bool variable_is_public(const char *assignment) {
    static const char *const telling[] = { "AUTH", "COOKIE", "CRED", "KEY", "PASS", "PW", "SECRET", "TOKEN" };
    AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
    const char *value = assignment + strlen(name) + (strchr(assignment, '=') != NULL);

    for (size_t i = 0; i < ARRAY_SIZE(telling); i++)
        if (strcasestr(name, telling[i]))
            return false;
    if (startswith(name, "FUZZ") || startswith(name, "LIBFUZZ_") || endswith(name, "FLAGS") ||
        sanitizers_use(name))
        return true;
    return strlen(value) <= SHORT_VALUE_SIZE || (value[0] == '/' && access(value, F_OK) == 0) ||
           endswith(name, "PATH");
}
