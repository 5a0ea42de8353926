#include "state/layout.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/quantity.h"
#include "base/target-name.h"
#include "base/text.h"

char *layout_campaign(const char *state, int64_t id, const char *name) {
    AUTO_FREE char *relative = xasprintf(CAMPAIGNS "/%" PRId64 "/%s", id, name);
    return path_join(state, relative);
}

int64_t layout_campaign_of(const char *state, const char *path) {
    AUTO_FREE char *campaigns = path_join(state, CAMPAIGNS);
    const char *below = path_below(path, campaigns);
    AUTO_FREE char *number = below ? xstrndup(below, strcspn(below, "/")) : NULL;
    int64_t id;
    return number && parse_integer(number, 1, INT64_MAX, &id) == 0 ? id : ABSENT;
}

char *layout_corpus(const char *state, const char *target) {
    return xasprintf("%s/corpus/%s/live", state, target);
}

char *layout_published(const char *state, const char *target) {
    return xasprintf("%s/corpus/%s/current", state, target);
}

char *layout_aside(const char *state, const char *target) {
    return xasprintf("%s/aside/%s", state, target);
}

char *layout_findings(const char *state, const char *target) {
    return xasprintf("%s/" FINDINGS "/%s", state, target);
}

char *layout_coverage(const char *state, const char *target) {
    return xasprintf("%s/" COVERAGE_REPORTS "/%s", state, target);
}

char *layout_mark(const char *state, const char *target, const char *name) {
    return xasprintf("%s/marks/%s/%s", state, target, name);
}

char *instance_target(const char *instance) {
    static const char suffix_characters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
    const char *colon = strchrnul(instance, ':');
    AUTO_FREE char *target = xstrndup(instance, (size_t) (colon - instance));

    if (*colon) {
        const size_t size = strspn(colon + 1, suffix_characters);
        if (size == 0 || size > 32 || colon[1 + size] != '\0')
            return NULL;
    }
    return target_name_is_valid(target) ? TAKE(target) : NULL;
}

char *instance_unit(const char *instance) {
    return xasprintf("fuzz@%s.service", instance);
}
