/* The reader of fuzzer logs. Seeds are in tests/data/logs, and log.dict is its dictionary. */
#include <assert.h>

#include "../../bin/fuzzlog2prom/export.h"
#include "../../bin/fuzzlog2prom/reader.h"
#include "../../bin/fuzzlog2prom/state.h"
#include "base/text.h"

#define NOW (INT64_C(1800000000) * SECOND)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct Snapshot {
    char *key, *target;
    int64_t campaign_id;
    Figures figures;
} Snapshot;

static size_t snapshots_take(const FuzzerSet *fuzzers, Snapshot *snapshots) {
    for (size_t i = 0; i < fuzzers->count; i++) {
        const Fuzzer *fuzzer = fuzzers->items[i];
        snapshots[i] = (Snapshot){ xstrdup(fuzzer->key), xstrdup(fuzzer->origin.target),
                                   fuzzer->origin.campaign_id, fuzzer->totals.shown };
    }
    return fuzzers->count;
}

static bool is_same_series(const Snapshot *snapshot, const Fuzzer *fuzzer) {
    return streq(snapshot->key, fuzzer->key) && snapshot->campaign_id == fuzzer->origin.campaign_id &&
           (snapshot->campaign_id < 0 || streq(snapshot->target, fuzzer->origin.target));
}

static void feed_and_check_counters(LogReader *reader, const char *data, size_t size) {
    static Snapshot before[FUZZERS_MAX];
    const size_t count = snapshots_take(&reader->fuzzers, before);

    /* A copy of its own lets the sanitizer see a line that is used after its read. */
    AUTO_FREE char *copy = memcpy(xcalloc(size, 1), data, size);
    log_reader_feed(reader, copy, size, NOW);

    for (size_t i = 0; i < count; i++) {
        if (i < reader->fuzzers.count && is_same_series(&before[i], reader->fuzzers.items[i]))
            for (size_t c = 0; c < COUNTER_COUNT; c++)
                assert(reader->fuzzers.items[i]->totals.shown.counters[c] >= before[i].figures.counters[c]);
        free(before[i].key);
        free(before[i].target);
    }
}

/* No piece has more than one line, so that no campaign can come and go unseen. */
static void feed_in_pieces(LogReader *reader, const char *data, size_t size) {
    for (size_t at = 0, piece; at < size; at += piece) {
        const char *newline = memchr(data + at, '\n', size - at);
        const size_t line = newline ? (size_t) (newline + 1 - (data + at)) : size - at;
        piece = MIN(line, 1 + (at * 7 + size) % 199);
        feed_and_check_counters(reader, data + at, piece);
    }
}

/* The time of the last find is left out: where forged features rise and fall again within one read,
 * only a reader of single lines sees them. */
static char *describe(LogReader *reader) {
    Buffer text = { 0 };
    for (size_t i = 0; i < reader->fuzzers.count; i++)
        reader->fuzzers.items[i]->totals.shown.gauges[GAUGE_LAST_FIND] = ABSENT;
    export_metrics(&reader->fuzzers, "fuzz_", &(Buffer){ 0 }, &text);
    assert(utf8_is_valid(buffer_text(&text), text.size));
    return buffer_take(&text);
}

/* Checks that each event is JSON, and returns the failures. */
static json_t *failures_of(const LogReader *reader) {
    json_t *failures = json_array();
    for (Span rest = span_of(buffer_text(&reader->events), reader->events.size); !span_is_empty(rest);) {
        const char *start = rest.at;
        assert(span_take_through(&rest, "\n") && rest.at - start <= EVENT_SIZE_MAX);
        AUTO_JSON json_t *event = json_loadb(start, (size_t) (rest.at - start), 0, NULL);
        assert(json_get_text(event, "event"));
        if (streq(json_get_text(event, "event"), "failure"))
            (void) json_array_append(failures, event);
    }
    return failures;
}

static void check_state_round_trip(const LogReader *reader, const char *metrics) {
    CLEANUP(log_reader_done) LogReader restored;
    AUTO_FREE char *state = log_state_save(reader);
    Error error;
    log_reader_init(&restored, &reader->options);
    assert(log_state_load(&restored, state, strlen(state), &error) == 0);
    AUTO_FREE char *again = describe(&restored);
    assert(streq(again, metrics));
}

static void check_log(const char *data, size_t size, const LogOptions *options) {
    CLEANUP(log_reader_done) LogReader whole;
    CLEANUP(log_reader_done) LogReader split;
    log_reader_init(&whole, options);
    log_reader_init(&split, options);

    log_reader_feed(&whole, data, size, NOW);
    feed_in_pieces(&split, data, size);
    log_reader_finish(&whole, true);
    log_reader_finish(&split, true);

    AUTO_FREE char *metrics = describe(&whole);
    AUTO_FREE char *split_metrics = describe(&split);
    AUTO_JSON json_t *failures = failures_of(&whole);
    AUTO_JSON json_t *split_failures = failures_of(&split);
    assert(streq(metrics, split_metrics));
    assert(json_equal(failures, split_failures));
    check_state_round_trip(&whole, metrics);
}

/* Whatever a state file holds, reading goes on from it. */
static void check_as_state(const char *data, size_t size, const LogOptions *options) {
    CLEANUP(log_reader_done) LogReader reader;
    const char *newline = memchr(data, '\n', size);
    const size_t state_size = newline ? (size_t) (newline - data) : size;
    Error error;
    log_reader_init(&reader, options);
    if (log_state_load(&reader, data, state_size, &error) < 0)
        return;
    feed_in_pieces(&reader, data + state_size, size - state_size);
    log_reader_finish(&reader, true);
    free(describe(&reader));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = size > 0 ? (const char *) data : "";
    const LogOptions options = { .marks = memchr(text, EVENT_MARK, size), .events = true };
    check_log(text, size, &options);
    check_as_state(text, size, &options);
    return 0;
}
