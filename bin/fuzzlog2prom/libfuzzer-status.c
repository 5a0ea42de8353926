/* The fields of libFuzzer's status lines:
 *
 *   #4096  pulse  cov: 47 ft: 66 corp: 29/120b lim: 43 exec/s: 2048 rss: 35Mb
 *   #67052: cov: 53 ft: 58 corp: 21 exec/s: 20884 oom/timeout/crash: 0/1/0 time: 2s job: 1 dft_time: 0
 */
#include "libfuzzer.h"

bool libfuzzer_is_field(Span text) {
    static const char *const keys[] = { "cov: ", "ft: ", "corp: ", "lim: ", "exec/s", "rss: ", "units: " };
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
        if (span_starts(text, keys[i]))
            return true;
    return false;
}

static int64_t take_size(Span *text) {
    const int64_t count = span_take_count(text);
    if (span_take(text, "b"))
        return count;
    if (span_take(text, "Kb"))
        return count_scale(count, KIB);
    if (span_take(text, "Mb"))
        return count_scale(count, MIB);
    return span_take(text, "Gb") ? count_scale(count, GIB) : ABSENT;
}

static int64_t take_count_after_slash(Span *text) {
    return span_take(text, "/") ? span_take_count(text) : ABSENT;
}

LibFuzzerExtras libfuzzer_read_fields(Span fields, StatusLine *status) {
    LibFuzzerExtras extras = { ABSENT, ABSENT, ABSENT, ABSENT, ABSENT };
    int64_t *gauges = status->gauges;

    while (!span_is_empty(fields) && !span_starts(fields, "L: ") && !span_starts(fields, "MS: ") &&
           !span_starts(fields, "DE: ")) {
        if (span_take(&fields, "cov: "))
            gauges[GAUGE_EDGES] = span_take_count(&fields);
        else if (span_take(&fields, "ft: "))
            gauges[GAUGE_FEATURES] = span_take_count(&fields);
        else if (span_take(&fields, "corp: ")) {
            gauges[GAUGE_CORPUS_INPUTS] = span_take_count(&fields);
            gauges[GAUGE_CORPUS_BYTES] = span_take(&fields, "/") ? take_size(&fields) : ABSENT;
        } else if (span_take(&fields, "exec/s: "))
            extras.mean_speed = span_take_count(&fields);
        else if (span_take(&fields, "rss: "))
            gauges[GAUGE_PEAK_RSS] = take_size(&fields);
        else if (span_take(&fields, "oom/timeout/crash: ")) {
            extras.ooms = span_take_count(&fields);
            extras.timeouts = take_count_after_slash(&fields);
            extras.crashes = take_count_after_slash(&fields);
        } else if (span_take(&fields, "time: "))
            status->uptime = count_scale(span_take_count(&fields), SECOND);
        else if (span_take(&fields, "job: "))
            extras.job = span_take_count(&fields);
        (void) span_take_while(&fields, is_not_blank);
        (void) span_take_blanks(&fields);
    }
    /* An input with new features may be announced as REDUCE, so the word NEW is not enough. */
    status->progress = gauges[GAUGE_FEATURES];
    return extras;
}
