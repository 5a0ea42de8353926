#include "lines/prefix.h"

#include <stdio.h>
#include <time.h>

#include "base/alloc.h"

/* Whether text starts with that shape, in which 9 stands for any digit. */
static bool has_shape(Span text, const char *shape) {
    if (span_size(text) < strlen(shape))
        return false;
    for (const char *at = text.at; *shape; at++, shape++)
        if (*shape == '9' ? !is_digit(*at) : *at != *shape)
            return false;
    return true;
}

static int two_digits(const char *at) {
    return (at[0] - '0') * 10 + (at[1] - '0');
}

/* Consumes "SS" and any fraction, and adds them to the start of their minute. */
static Moment take_seconds(Span *text, int64_t minute) {
    Moment moment = { minute + two_digits(text->at) * SECOND, TIMING_SECONDS };
    text->at += 2;
    if (span_take(text, ".")) {
        const Span digits = span_take_while(text, is_digit);
        int64_t fraction = 0;
        for (size_t i = 0; i < 6; i++)
            fraction = fraction * 10 + (i < span_size(digits) ? digits.at[i] - '0' : 0);
        moment = (Moment){ moment.time + fraction, TIMING_EXACT };
    }
    return moment;
}

/* Whether cache holds the time of date. If not, date is stored, and the caller must set cache->time. */
static bool date_is_cached(DateCache *cache, Span date) {
    if (memcmp(cache->text, date.at, span_size(date)) == 0)
        return true;
    memcpy(cache->text, date.at, span_size(date));
    cache->text[span_size(date)] = '\0';
    return false;
}

static bool take_zone(Span *text, int64_t *ret_offset) {
    *ret_offset = 0;
    if (span_take(text, "Z"))
        return true;
    const int sign = span_starts(*text, "-") ? -1 : 1;
    if (!span_take(text, "+") && !span_take(text, "-"))
        return false;
    const char *shape = has_shape(*text, "99:99") ? "99:99" : "9999";
    if (!has_shape(*text, shape))
        return false;
    const size_t size = strlen(shape);
    *ret_offset = sign * (two_digits(text->at) * HOUR + two_digits(text->at + size - 2) * MINUTE);
    text->at += size;
    return true;
}

bool timestamp_take(Span *text, DateCache *cache, Moment *ret_moment) {
    if (!has_shape(*text, "9999-99-99T99:99:99"))
        return false;
    const Span date = span_of(text->at, strlen("9999-99-99T99:99:"));
    if (!date_is_cached(cache, date)) {
        AUTO_FREE char *minute = xasprintf("%s00Z", cache->text);
        if (time_parse(minute, &cache->time) < 0)
            cache->time = ABSENT;
    }

    Span rest = { date.end, text->end };
    const Moment local = take_seconds(&rest, cache->time);
    int64_t offset;
    if (cache->time < 0 || !take_zone(&rest, &offset) || local.time < offset)
        return false;
    *ret_moment = (Moment){ local.time - offset, local.timing };
    *text = rest;
    return true;
}

/* A prefix ends with a space, which an empty line may have lost. */
static bool take_gap(Span *text) {
    return span_take(text, " ") || span_is_empty(*text);
}

static bool take_time(LogLine *line, DateCache *cache) {
    Span rest = line->text;
    Moment moment;
    if (!timestamp_take(&rest, cache, &moment) || !take_gap(&rest))
        return false;
    line->text = rest;
    line->moment = moment;
    return true;
}

/* The journal's dates are local and have no year. We take the latest year that does not put the date in the
 * future. */
static int64_t journal_date(const char *date, int64_t now) {
    const time_t seconds = now / SECOND;
    struct tm today = { 0 }, tm = { 0 };
    if (!localtime_r(&seconds, &today) || !strptime(date, "%b %d %H:%M:", &tm))
        return ABSENT;
    for (int year = today.tm_year + 1; year >= today.tm_year - 1; year--) {
        struct tm guess = tm;
        guess.tm_year = year;
        guess.tm_isdst = -1;
        const int64_t time = mktime(&guess) * SECOND;
        if (time <= now + DAY)
            return time;
    }
    return ABSENT;
}

static bool take_journal_time(LogLine *line, DateCache *cache) {
    Span rest = line->text;
    const Span month = span_take_while(&rest, is_not_blank);
    if (span_size(month) < 3 || span_size(month) > 12 ||
        !(has_shape(rest, " 99 99:99:99") || has_shape(rest, "  9 99:99:99")))
        return false;
    rest.at += strlen(" 99 99:99:");
    if (!date_is_cached(cache, (Span){ month.at, rest.at }))
        cache->time = journal_date(cache->text, line->moment.time);

    const Moment moment = take_seconds(&rest, cache->time);
    if (!take_gap(&rest))
        return false;
    line->text = rest;
    /* If the month is in another language, the prefix is still removed, but gives no time. */
    if (cache->time >= 0)
        line->moment = moment;
    return true;
}

static bool is_name(char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
}

static bool is_program(char c) {
    return is_name(c) || c == '@' || c == '/' || c == '+';
}

/* Records the line's writer and leaves rest as its text. Returns false, and does neither, if the name is
 * empty, the key is too long or no space follows. */
static bool take_writer(LogLine *line, Prefixes *prefixes, Span key, Span name, Span rest) {
    if (span_is_empty(name) || span_size(key) > PREFIX_KEY_MAX || !take_gap(&rest))
        return false;
    prefixes->key = key;
    prefixes->name = name;
    line->text = rest;
    return true;
}

static bool take_journal_name(LogLine *line, Prefixes *prefixes) {
    Span rest = line->text;
    if (span_is_empty(span_take_while(&rest, is_name)) || !span_take(&rest, " "))
        return false;
    const Span program = span_take_while(&rest, is_program);
    const bool has_pid = span_take(&rest, "[") && span_take_count(&rest) >= 0 && span_take(&rest, "]");
    /* After the stamp of "docker logs -t", "Slowest unit:" must not pass for a host and a program. */
    return (has_pid || (prefixes->found & PREFIX_JOURNAL_TIME)) && span_take(&rest, ":") &&
           take_writer(line, prefixes, program, program, rest);
}

static bool take_kubectl(LogLine *line, Prefixes *prefixes) {
    Span rest = line->text;
    if (!span_take(&rest, "[pod/"))
        return false;
    const Span pod = span_take_while(&rest, is_name);
    if (!span_take(&rest, "/"))
        return false;
    const Span container = span_take_while(&rest, is_name);
    return span_take(&rest, "]") && take_writer(line, prefixes, (Span){ pod.at, container.end }, pod, rest);
}

static bool take_compose(LogLine *line, Prefixes *prefixes) {
    Span rest = line->text;
    const Span container = span_take_while(&rest, is_name);
    if (!span_take_blanks(&rest) || !span_take(&rest, "|"))
        return false;
    /* The first replica goes by the name of its service. Compose 1 joined the two with "_". */
    Span service = container;
    if (span_ends(service, "-1") || span_ends(service, "_1"))
        service.end -= 2;
    return take_writer(line, prefixes, container, service, rest);
}

Prefixes prefixes_take(LogLine *line, unsigned allowed, DateCache *cache) {
    const Span nobody = { line->text.at, line->text.at };
    Prefixes prefixes = { .key = nobody, .name = nobody };

    if ((allowed & PREFIX_JOURNAL_TIME) && take_journal_time(line, cache))
        prefixes.found |= PREFIX_JOURNAL_TIME;
    else if ((allowed & PREFIX_OUTER_TIME) && take_time(line, cache))
        prefixes.found |= PREFIX_OUTER_TIME;
    if ((allowed & PREFIX_JOURNAL_NAME) && prefixes.found && take_journal_name(line, &prefixes))
        prefixes.found |= PREFIX_JOURNAL_NAME;
    if ((allowed & PREFIX_KUBECTL) && take_kubectl(line, &prefixes))
        prefixes.found |= PREFIX_KUBECTL;
    if ((allowed & PREFIX_COMPOSE) && take_compose(line, &prefixes))
        prefixes.found |= PREFIX_COMPOSE;
    if ((allowed & PREFIX_INNER_TIME) && (prefixes.found & PREFIXES_NAMING) && take_time(line, cache))
        prefixes.found |= PREFIX_INNER_TIME;
    return prefixes;
}
