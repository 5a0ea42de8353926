/* Targets, their histories and their schedules. */
#include <inttypes.h>

#include "base/text.h"
#include "campaigns.h"
#include "config/options.h"
#include "handlers.h"
#include "process/child.h"
#include "views.h"

enum {
    DEFAULT_HISTORY = 10
};

static int load_targets(Exchange *x) {
    const char *problem = backend_load_targets(x->backend);
    return problem ? refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", problem) : 0;
}

static int path_target(Exchange *x, const Target **ret_target) {
    if (load_targets(x) < 0)
        return REFUSED;
    *ret_target = backend_target(x->backend, x->words.items[0]);
    return *ret_target ? 0
                       : refuse(x, MHD_HTTP_NOT_FOUND, "there is no target '%s'; /targets lists them",
                                x->words.items[0]);
}

/* A target that has left the configuration is still known if it has had a campaign. */
int check_target_is_known(Exchange *x) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    const Target *target;
    const int r = campaign_get_by_target(x->db, x->words.items[0], &campaign);
    return r == -ENOENT ? path_target(x, &target) : check_db(x, r);
}

int get_targets(Exchange *x) {
    return load_targets(x) ?: reply_rows(x, &x->backend->targets, view_target, NULL);
}

int get_target(Exchange *x) {
    const Target *target;
    return path_target(x, &target) ?: reply_json(x, MHD_HTTP_OK, view_target(target));
}

int get_history(Exchange *x) {
    return check_target_is_known(x)
               ?: reply_campaigns(x, x->words.items[0], NULL, DEFAULT_HISTORY, view_summary);
}

/* As in bitcoinfuzz-infra, an unknown id is left out. */
static int add_summary(Exchange *x, Listing *listing, const char *word) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    json_t *object = NULL;
    int64_t id;

    const int r = parse_integer(word, 0, INT64_MAX, &id) < 0 ? -ENOENT : campaign_get(x->db, id, &campaign);
    if (r < 0)
        return r == -ENOENT ? 0 : check_db(x, r);
    if (!streq(campaign.target, x->words.items[0]))
        return refuse(x, MHD_HTTP_BAD_REQUEST, "campaign %" PRId64 " is of %s, not of %s", id,
                      campaign.target, x->words.items[0]);
    if (check_db(x, view_summary(x->db, &campaign, &object)) < 0)
        return REFUSED;
    listing_add(listing, object);
    return 0;
}

int get_target_comparison(Exchange *x) {
    CLEANUP(listing_done) Listing listing = { 0 };
    CLEANUP(strv_done) Strv words = { 0 };
    AUTO_FREE char *ids = xstrdup(exchange_query(x, "campaign_ids"));

    if (check_target_is_known(x) < 0)
        return REFUSED;
    for (char *rest = ids, *word; (word = strsep(&rest, ", "));)
        if (word[0] != '\0')
            strv_add(&words, word);
    if (words.count == 0 || words.count > PAGE_ROWS_MAX)
        return refuse(x, ids ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "campaign_ids must name from 1 to %d campaigns, like 3,7", PAGE_ROWS_MAX);
    STRV_FOREACH (word, &words)
        if (add_summary(x, &listing, word) < 0)
            return REFUSED;
    return reply_listing(x, &listing, NULL);
}

/* fuzz-schedule owns the verb, as it does for fuzzctl. It lists even an entry for which it fails. */
int get_schedules(Exchange *x) {
    const Config *config = &x->loaded->config;
    CLEANUP(buffer_done) Buffer out = { 0 }, err = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };
    Listing listing = { 0 };

    if (x->loaded->problem)
        return refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", x->loaded->problem);
    strv_take(&argv, process_sibling("fuzz-schedule"));
    strv_add_all(&argv, "list", "--json");
    cli_config_forward(x->loaded->choice, &argv);
    const int status = config->schedule_count == 0 ? 0 : child_capture(&argv, MINUTE, &out, &err);
    if (status != 0 && out.size == 0)
        return refuse(x, MHD_HTTP_SERVICE_UNAVAILABLE, "cannot list the schedules: %s",
                      status < 0 ? strerror(-status) : buffer_text(&err));

    for (char *rest = out.data, *line; (line = strsep(&rest, "\n")) && line[0] != '\0';) {
        AUTO_JSON json_t *listed = json_loads(line, 0, NULL);
        listing_add(&listing, view_schedule(listed));
    }
    return reply_listing(x, &listing, NULL);
}
