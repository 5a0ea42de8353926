#include "process/secrets.h"

#include <fnmatch.h>

#include "base/text.h"
#include "process/sanitizers.h"

enum {
    /* Room for a switch, a number or a mode, and too little for a token. */
    SHORT_VALUE_SIZE = 12
};

static bool speaks_of_secret(const char *text, size_t size) {
    static const char *const telling[] = { "AUTH", "COOKIE", "CRED", "KEY", "PASS", "PW", "SECRET", "TOKEN" };
    AUTO_FREE char *part = xstrndup(text, size);

    for (size_t i = 0; i < ARRAY_SIZE(telling); i++)
        if (strcasestr(part, telling[i]))
            return true;
    return false;
}

bool text_holds_secret(const char *text) {
    for (const char *word = text; *word; word += MAX(strcspn(word, " :;,&?"), 1)) {
        const size_t name_size = strcspn(word, "= :;,&?");
        if ((word[name_size] == '=' || word[0] == '-') && !memchr(word, '/', name_size) &&
            speaks_of_secret(word, name_size))
            return true;
    }
    return fnmatch("*://*:*@*", text, 0) == 0;
}

bool variable_is_public(const char *assignment) {
    AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
    const char *value = assignment + strlen(name) + (strchr(assignment, '=') != NULL);

    if (sanitizers_use(name))
        return true;
    if (speaks_of_secret(name, strlen(name)) || text_holds_secret(value))
        return false;
    if (startswith(name, "FUZZ") || startswith(name, "LIBFUZZ_") || endswith(name, "FLAGS"))
        return true;
    return strlen(value) <= SHORT_VALUE_SIZE || (value[0] == '/' && access(value, F_OK) == 0) ||
           endswith(name, "PATH");
}
