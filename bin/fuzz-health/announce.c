#include "announce.h"

#include "base/text.h"
#include "cli/cli.h"
#include "control/notify.h"
#include "manager/service.h"
#include "process/spawn.h"

/* How long a trouble must last, or be gone, before that is told. */
#define SETTLING_TIME (4 * SECOND)
/* One that comes and goes is told of no more often than this. */
#define QUIET_TIME (15 * MINUTE)
#define RETRY_INTERVAL MINUTE

/* All times are monotonic. */
struct Announcement {
    TroubleKind kind;
    char *subject;
    json_t *facts; /* as last seen */
    bool is_present;
    int64_t changed_at; /* when is_present last did */
    bool is_logged;     /* the journal knows of it, and not of its end */
    int64_t quiet_until;
    Strv told; /* the keys of the receivers that know of it, and not of its end */
    int64_t next_try;
};

static void announcement_done(Announcement *one) {
    free(one->subject);
    json_decref(one->facts);
    strv_done(&one->told);
}

void announcer_done(Announcer *announcer) {
    LIST_FOREACH (one, &announcer->known)
        announcement_done(one);
    free(announcer->known.items);
}

static void remember(Announcer *announcer, const Trouble *trouble) {
    LIST_FOREACH (one, &announcer->known)
        if (one->kind == trouble->kind && streq(one->subject, trouble->subject))
            return;
    announcer->known.items =
        xreallocarray(announcer->known.items, announcer->known.count + 1, sizeof(Announcement));
    announcer->known.items[announcer->known.count++] =
        (Announcement){ .kind = trouble->kind, .subject = xstrdup(trouble->subject) };
}

static bool deliver(const Config *config, const Receiver *receiver, const Announcement *one) {
    AUTO_JSON json_t *event = event_new(one->is_present ? "trouble" : "trouble_over", time_now(), NULL);
    (void) json_object_update(event, one->facts);
    AUTO_FREE char *line = json_format(event);

    const pid_t pid = notify_start(config, receiver, line, SPAWN_NULL);
    const bool is_taken = pid > 0 && process_wait(pid) == 0;
    service_report_alive();
    return is_taken;
}

/* Brings each receiver up to date. */
static void tell_receivers(const Config *config, Announcement *one) {
    Strv told = { 0 };

    for (const Receiver *receiver = config->receivers; receiver < config->receivers + config->receiver_count;
         receiver++) {
        AUTO_FREE char *key = receiver_key(receiver);
        bool knows = strv_contains(&one->told, key);

        if (knows != one->is_present && !receiver_is_tracker(receiver)) {
            if (deliver(config, receiver, one))
                knows = one->is_present;
            else
                one->next_try = time_monotonic() + RETRY_INTERVAL;
        }
        if (knows)
            strv_add(&told, key);
    }
    strv_done(&one->told);
    one->told = told;
}

static void tell(const Config *config, Announcement *one) {
    const char *message = json_get_text(one->facts, "message");

    if (one->is_present && !one->is_logged) {
        if (time_monotonic() < one->quiet_until)
            return;
        log_warning("%s: %s; %s", trouble_kind_names[one->kind], message, json_get_text(one->facts, "cure"));
        one->quiet_until = time_monotonic() + QUIET_TIME;
    } else if (!one->is_present && one->is_logged)
        log_info("this is over: %s", message);
    one->is_logged = one->is_present;
    if (time_monotonic() >= one->next_try)
        tell_receivers(config, one);
}

/* Returns whether it has yet to settle. */
static bool follow(const Config *config, Announcement *one, const Trouble *trouble) {
    /* A consequence is not told of, and is not over either. */
    const bool is_present = trouble && (!trouble->is_consequence || one->is_logged);

    if (is_present) {
        json_decref(one->facts);
        one->facts = trouble_to_json(trouble);
    }
    if (is_present != one->is_present)
        one->changed_at = one->next_try = time_monotonic();
    one->is_present = is_present;
    if (time_monotonic() - one->changed_at < SETTLING_TIME)
        return true;
    tell(config, one);
    return false;
}

bool announce(Announcer *announcer, const Config *config, const TroubleList *troubles) {
    bool has_news = false;
    size_t kept = 0;

    LIST_FOREACH (trouble, troubles)
        if (!trouble->is_consequence)
            remember(announcer, trouble);
    LIST_FOREACH (one, &announcer->known) {
        has_news |= follow(config, one, trouble_find(troubles, one->kind, one->subject));
        if (one->is_present || one->is_logged || one->told.count > 0 || time_monotonic() < one->quiet_until)
            announcer->known.items[kept++] = *one;
        else
            announcement_done(one);
    }
    announcer->known.count = kept;
    return has_news;
}
