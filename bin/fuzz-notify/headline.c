#include "headline.h"

#include <inttypes.h>

#include "base/text.h"
#include "event/bug-variants.h"

enum {
    BRIEF_RESULT_SIZE = 40
};

static const char *text_or(const json_t *object, const char *key, const char *fallback) {
    return json_get_text(object, key) ?: fallback;
}

static bool has_value(const json_t *event, const char *key, const char *value) {
    return streq(text_or(event, key, ""), value);
}

static char *range_in_brief(const char *good, const char *bad) {
    if (!good || !bad)
        return xstrdup("");
    if (streq(good, bad))
        return xasprintf(" (came with a rebuild of %s)", format_revision(bad).text);
    return xasprintf(" (came with %s..%s)", format_revision(good).text, format_revision(bad).text);
}

/* A chat service shows only the text, so it includes the start of each module's answer. */
static char *answers_in_brief(const json_t *answers) {
    CLEANUP(strv_done) Strv parts = { 0 };

    for (size_t i = 0; i < json_array_size(answers); i++) {
        const json_t *row = json_array_get(answers, i);
        const char *result = text_or(row, "result", "no answer");
        strv_addf(&parts, "%s: %.*s%s", text_or(row, "module", "?"), BRIEF_RESULT_SIZE, result,
                  strlen(result) > BRIEF_RESULT_SIZE ? "..." : "");
    }
    AUTO_FREE char *list = strv_join(&parts, "; ");
    return parts.count > 0 ? xasprintf(" [%s]", list) : xstrdup("");
}

static char *bug_headline(const json_t *event, const char *target) {
    const bool is_regression = json_is_true(json_object_get(event, "regression"));
    const char *good =
        json_get_text(event, is_regression ? "regression_last_good_revision" : "last_good_revision");
    const char *bad =
        json_get_text(event, is_regression ? "regression_first_bad_revision" : "first_bad_revision");
    AUTO_FREE char *range = range_in_brief(good, bad);
    AUTO_FREE char *answers = answers_in_brief(json_object_get(event, "answers"));
    AUTO_FREE char *failing = bug_variants_failing(json_object_get(event, "variants"));
    AUTO_FREE char *builds = failing ? xasprintf(" (fails in %s)", failing) : NULL;

    return xasprintf("%s %" PRId64 " in %s: %s%s%s%s",
                     has_value(event, "change", "reopened") ? "Regression of bug" : "New bug",
                     json_get_count(event, "id"), target, text_or(event, "title", ""), builds ?: "", range,
                     answers);
}

/* For the keys that start with after. NULL if bisection has named no commit. */
static char *commit_in_brief(const json_t *event, const char *before_key, const char *after) {
    AUTO_FREE char *revision_key = xasprintf("%s_revision", after), *exact_key = xasprintf("%s_exact", after);
    AUTO_FREE char *subject_key = xasprintf("%s_subject", after);
    const char *before = json_get_text(event, before_key), *revision = json_get_text(event, revision_key);

    if (revision && json_is_true(json_object_get(event, exact_key)))
        return xasprintf("%s %s", format_revision(revision).text, text_or(event, subject_key, ""));
    return revision && before
               ? xasprintf("one of %s..%s", format_revision(before).text, format_revision(revision).text)
               : NULL;
}

static char *bisection_headline(const json_t *event, const char *target) {
    const char *words = "came with";
    AUTO_FREE char *commit = NULL;

    if (has_value(event, "change", "fix_bisected")) {
        words = "was fixed by";
        commit = commit_in_brief(event, "last_bad_revision", "fixed");
    } else if (json_get_text(event, "regressed_at")) {
        words = "came back with";
        commit = commit_in_brief(event, "regression_last_good_revision", "regression_first_bad");
    } else
        commit = commit_in_brief(event, "last_good_revision", "first_bad");
    return commit ? xasprintf("Bug %" PRId64 " in %s %s %s (%s)", json_get_count(event, "id"), target, words,
                              commit, text_or(event, "title", ""))
                  : NULL;
}

static char *trouble_headline(const json_t *event, const char *start, const char *cure) {
    const char *what = json_get_text(event, "message") ?: text_or(event, "kind", "no reason given");
    return xasprintf("%s: %s%s%s", start, what, cure ? "; " : "", cure ?: "");
}

char *headline_of(const json_t *event) {
    static const char no_reason[] = "no reason given";
    const char *target = text_or(event, "target", "a target");

    if (has_value(event, "event", "bug") && endswith(text_or(event, "change", ""), "bisected"))
        return bisection_headline(event, target);
    if (has_value(event, "event", "bug") && has_value(event, "status", "fixed"))
        return xasprintf("Bug %" PRId64 " in %s is fixed: %s", json_get_count(event, "id"), target,
                         text_or(event, "title", ""));
    if (has_value(event, "event", "bug"))
        return bug_headline(event, target);
    if (has_value(event, "event", "trouble"))
        return trouble_headline(event, "Trouble", json_get_text(event, "cure"));
    if (has_value(event, "event", "trouble_over"))
        return trouble_headline(event, "The trouble is over", NULL);
    if (has_value(event, "event", "modules"))
        return xasprintf("Check the modules of %s: %s", target, text_or(event, "problem", no_reason));
    if (has_value(event, "event", "build") && has_value(event, "outcome", "failed"))
        return xasprintf("The update of %s has failed%s%s: %s", target,
                         json_get_text(event, "variant") ? " for the variant " : "",
                         text_or(event, "variant", ""), text_or(event, "detail", no_reason));
    if (has_value(event, "event", "campaign") && has_value(event, "state", "failed"))
        return xasprintf("Campaign %" PRId64 " of %s has failed: %s%s%s",
                         json_get_count(event, "campaign_id"), target, text_or(event, "reason", no_reason),
                         json_get_text(event, "detail") ? ": " : "", text_or(event, "detail", ""));
    return NULL;
}
