#include "health.h"

#include <inttypes.h>

#include "base/text.h"
#include "differential/answers.h"

enum {
    /* A module counts as stopped only if it had this many answers before. A sample changes as the corpus
     * grows, and may lose the one or two inputs that a module answered. */
    ANSWERS_TO_MISS = 3
};

static const json_t *rate_of(const json_t *rates, const char *key) {
    const char *wanted = key ?: "";

    for (size_t i = 0; i < json_array_size(rates); i++)
        if (streq(json_get_text(json_array_get(rates, i), "key") ?: "", wanted))
            return json_array_get(rates, i);
    return NULL;
}

json_t *health_latest_rates(const CampaignList *campaigns) {
    json_t *latest = must_have(json_array());

    LIST_FOREACH (campaign, campaigns) {
        AUTO_JSON json_t *rates = json_loads(campaign->module_shares, 0, NULL);
        for (size_t i = 0; i < json_array_size(rates); i++)
            if (!rate_of(latest, json_get_text(json_array_get(rates, i), "key")))
                (void) json_array_append(latest, json_array_get(rates, i));
    }
    return latest;
}

static bool is_stopped(const json_t *rate) {
    return json_is_true(json_object_get(rate, "stopped"));
}

static bool answers_any(const json_t *rate) {
    return json_get_count(rate, "answers") > 0;
}

void health_add_departed(json_t *rates, const json_t *before, bool is_new_build) {
    for (size_t i = 0; i < json_array_size(before); i++) {
        const json_t *earlier = json_array_get(before, i);
        const bool counts = answers_any(earlier) || (is_stopped(earlier) && !is_new_build);
        if (counts && !rate_of(rates, json_get_text(earlier, "key")))
            (void) json_array_append_new(rates, json_pack("{s:s?, s:s?, s:i, s:i, s:s}", "module",
                                                          json_get_text(earlier, "module"), "key",
                                                          json_get_text(earlier, "key"), "inputs", 0,
                                                          "answers", 0, "failure", "it is not in the build"));
    }
}

bool health_mark_stopped(json_t *rates, const json_t *before, bool is_whole_corpus) {
    const int64_t enough = is_whole_corpus ? 1 : ANSWERS_TO_MISS;
    bool is_news = false;

    for (size_t i = 0; i < json_array_size(rates); i++) {
        json_t *rate = json_array_get(rates, i);
        const json_t *earlier = rate_of(before, json_get_text(rate, "key"));
        const bool stopped =
            !answers_any(rate) && (is_stopped(earlier) || json_get_count(earlier, "answers") >= enough);

        /* A module that cannot start does not print its name, so take the earlier one. */
        if (stopped)
            json_put_text(rate, "module", json_get_text(earlier, "module"));
        (void) json_object_set_new(rate, "stopped", json_boolean(stopped));
        is_news |= stopped && !is_stopped(earlier);
    }
    return is_news;
}

bool health_has_more_answering(const json_t *rates, const json_t *others) {
    for (size_t i = 0; i < json_array_size(rates); i++) {
        const json_t *rate = json_array_get(rates, i);
        if (answers_any(rate) && json_get_count(rate_of(others, json_get_text(rate, "key")), "answers") == 0)
            return true;
    }
    return false;
}

char *health_too_few_loaded(const char *only) {
    return only ? xasprintf("compares nothing: only %s is loaded", only)
                : xstrdup("compares nothing: no module is loaded");
}

char *health_problem(const json_t *rates, bool is_young) {
    CLEANUP(strv_done) Strv answering = { 0 }, stopped = { 0 }, problems = { 0 };
    int64_t inputs = 0;

    for (size_t i = 0; i < json_array_size(rates); i++) {
        const json_t *rate = json_array_get(rates, i);
        if (answers_any(rate) || is_stopped(rate))
            strv_add(is_stopped(rate) ? &stopped : &answering, json_get_text(rate, "module"));
        inputs = MAX(inputs, json_get_count(rate, "inputs"));
    }

    if (json_array_size(rates) == 1)
        strv_take(&problems, health_too_few_loaded(json_get_text(json_array_get(rates, 0), "module")));
    else if (answering.count < 2 && (!is_young || stopped.count > 0))
        strv_addf(&problems, "compares nothing: %s%s answers, on a sample of %" PRId64 " input%s",
                  answering.count > 0 ? "only " : "no module", answering.count > 0 ? answering.items[0] : "",
                  inputs, inputs == 1 ? "" : "s");
    if (stopped.count > 0) {
        AUTO_FREE char *names = module_names_join(&stopped);
        strv_addf(&problems, "%s %s stopped answering", names, stopped.count == 1 ? "has" : "have");
    }
    return problems.count > 0 ? strv_join(&problems, "; ") : NULL;
}
