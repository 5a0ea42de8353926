#include "differential/answers.h"

#include <strings.h>

#include "base/buffer.h"
#include "base/text.h"
#include "differential/dialect.h"

static int64_t group_of(const json_t *row) {
    return json_get_text(row, "result") ? json_get_count(row, "group") : ABSENT;
}

static size_t group_size(const json_t *answers, int64_t group) {
    size_t size = 0;
    for (size_t i = 0; i < json_array_size(answers); i++)
        size += group_of(json_array_get(answers, i)) == group;
    return size;
}

Vote answers_vote(const json_t *answers) {
    Vote vote = { .answered = json_array_size(answers) - group_size(answers, ABSENT) };

    for (size_t i = 0; i < json_array_size(answers); i++) {
        const json_t *row = json_array_get(answers, i);
        if (group_of(row) == ABSENT)
            continue;
        const size_t agreeing = group_size(answers, group_of(row));
        if (2 * agreeing > vote.answered)
            vote.majority = agreeing;
        else
            strv_add(&vote.suspects, json_get_text(row, "module"));
    }
    strv_sort(&vote.suspects);
    return vote;
}

void vote_done(Vote *vote) {
    strv_done(&vote->suspects);
}

const json_t *answers_find(const json_t *answers, const char *module) {
    for (size_t i = 0; i < json_array_size(answers); i++)
        if (strcasecmp(json_get_text(json_array_get(answers, i), "module"), module) == 0)
            return json_array_get(answers, i);
    return NULL;
}

bool answers_have(const json_t *answers, const char *module) {
    return group_of(answers_find(answers, module)) != ABSENT;
}

static bool is_table(const json_t *answers) {
    for (size_t i = 0; i < json_array_size(answers); i++)
        if (!json_get_text(json_array_get(answers, i), "module"))
            return false;
    return json_is_array(answers) && json_array_size(answers) <= MODULES_MAX;
}

json_t *answers_take(const char *report, size_t *size) {
    const char *newline = *size > 0 ? memrchr(report, '\n', *size - 1) : NULL;
    const size_t start = newline ? (size_t) (newline + 1 - report) : 0, label = strlen(ANSWERS_LINE);

    if (*size - start < label || memcmp(report + start, ANSWERS_LINE, label) != 0)
        return NULL;
    AUTO_JSON json_t *answers = json_loadb(report + start + label, *size - start - label, 0, NULL);
    if (!is_table(answers))
        return NULL;
    *size = start;
    return TAKE(answers);
}

char *answers_strip(const char *report) {
    size_t size = strlen(report);
    json_decref(answers_take(report, &size));
    return xstrndup(report, size);
}

static char *describe(const json_t *row) {
    const char *result = json_get_text(row, "result"), *failure = json_get_text(row, "failure");

    if (result)
        return text_printable(result[0] ? result : "(empty)");
    AUTO_FREE char *why = failure ? xasprintf("(no answer: %s)", failure) : xstrdup("(no answer)");
    return text_printable(why);
}

char *answers_format(const char *text) {
    AUTO_JSON json_t *answers = text ? json_loads(text, 0, NULL) : NULL;
    Buffer lines = { 0 };
    size_t width = 0;

    for (size_t i = 0; i < json_array_size(answers); i++)
        width = MAX(width, strlen(json_get_text(json_array_get(answers, i), "module") ?: ""));
    for (size_t i = 0; i < json_array_size(answers); i++) {
        const json_t *row = json_array_get(answers, i);
        AUTO_FREE char *module = text_printable(json_get_text(row, "module") ?: ""), *said = describe(row);
        buffer_printf(&lines, "%-*s  %-7s  %s\n", (int) width, module,
                      json_is_true(json_object_get(row, "suspect")) ? "suspect" : "", said);
    }
    return answers ? buffer_take(&lines) : NULL;
}

char *module_names_join(const Strv *names) {
    Buffer text = { 0 };
    for (size_t i = 0; i < names->count; i++) {
        if (i > 0)
            buffer_puts(&text, i + 1 < names->count ? ", " : " and ");
        buffer_puts(&text, names->items[i]);
    }
    return buffer_take(&text);
}

char *silence_describe(const char *silent_modules) {
    CLEANUP(strv_done) Strv silent = { 0 };
    json_parse_strv(silent_modules, &silent);
    AUTO_FREE char *names = module_names_join(&silent);
    return xasprintf("%s no longer answer%s its input, and silence is no fix", names,
                     silent.count == 1 ? "s" : "");
}
