#include "base/target-name.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    NAME_SIZE_MAX = 128,
    VARIANT_NAME_SIZE_MAX = 32,
};

static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";

static bool needs_prefix(const char *name) {
    return name[0] == '.' || name[0] == '-' || name[strspn(name, "0123456789")] == '\0';
}

bool target_name_is_valid(const char *name) {
    const size_t size = strspn(name, allowed);
    return name[size] == '\0' && size <= NAME_SIZE_MAX && !needs_prefix(name);
}

bool variant_name_is_valid(const char *name) {
    return target_name_is_valid(name) && strlen(name) <= VARIANT_NAME_SIZE_MAX;
}

char *target_name_from(const char *text) {
    AUTO_FREE char *name = xstrndup(text, strnlen(text, NAME_SIZE_MAX));
    for (char *at = name; *at; at++)
        if (!strchr(allowed, *at))
            *at = '_';
    return needs_prefix(name) ? xasprintf("_%.*s", NAME_SIZE_MAX - 1, name) : TAKE(name);
}

char *variable_expand(const char *text, const char *variable, const char *value) {
    AUTO_FREE char *plain = xasprintf("$%s", variable), *braced = xasprintf("${%s}", variable);
    CLEANUP(buffer_done) Buffer expanded = { 0 };
    while (*text) {
        const char *bare = startswith(text, plain), *rest = startswith(text, braced);
        if (bare && !isalnum((unsigned char) *bare) && *bare != '_')
            rest = bare;
        if (rest)
            buffer_puts(&expanded, value);
        else
            buffer_append(&expanded, text, 1);
        text = rest ?: text + 1;
    }
    return buffer_take(&expanded);
}

char *target_name_expand(const char *text, const char *name) {
    return variable_expand(text, "TARGET", name);
}
