#include "event/event.h"

#include <errno.h>

#include "base/text.h"

static const char *const kind_names[KIND_COUNT] = {
    [KIND_CRASH] = "crash", [KIND_LEAK] = "leak", [KIND_TIMEOUT] = "timeout",
    [KIND_OOM] = "oom",     [KIND_SLOW] = "slow",
};

const char *kind_name(Kind kind) {
    return kind_names[kind];
}

int kind_from_name(const char *name) {
    return name_lookup(kind_names, KIND_COUNT, name);
}

const char *const severity_names[SEVERITY_COUNT + 1] = {
    [SEVERITY_LOW] = "low",
    [SEVERITY_MEDIUM] = "medium",
    [SEVERITY_HIGH] = "high",
};

int severity_from_name(const char *name) {
    for (int severity = 0; name && severity < SEVERITY_COUNT; severity++)
        if (strcasecmp(name, severity_names[severity]) == 0)
            return severity;
    return -ENOENT;
}

json_t *event_new(const char *name, int64_t time, const EventOrigin *origin) {
    json_t *event = must_have(json_object());
    json_put_text(event, "event", name);
    json_put_time(event, "time", time);
    if (origin) {
        json_put_text(event, "target", origin->target);
        json_put_count(event, "campaign_id", origin->campaign_id);
        json_put_count(event, "attempt", origin->attempt);
    }
    return event;
}

EventOrigin event_origin(const json_t *event) {
    return (EventOrigin){
        .target = json_get_text(event, "target"),
        .campaign_id = json_get_count(event, "campaign_id"),
        .attempt = json_get_count(event, "attempt"),
    };
}
