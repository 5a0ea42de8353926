#include "state.h"

#include "base/text.h"
#include "marks.h"

/* Numbers are stored by position, so this changes with the enums that index them. */
#define STATE_FORMAT "fuzzlog2prom 1"

/* The numbers of a fuzzer that are stored as they are, and the range that arithmetic on them needs. */
static const struct {
    const char *key;
    size_t offset, count;
    int64_t min, max;
} fields[] = {
    { "failures", offsetof(Fuzzer, totals.shown.counters), KIND_COUNT, 0, COUNT_MAX },
    { "executions", offsetof(Fuzzer, totals.shown.counters[COUNTER_EXECUTIONS]), 1, ABSENT, COUNT_MAX },
    { "unparsed", offsetof(Fuzzer, unparsed), 1, 0, COUNT_MAX },
    { "gauges", offsetof(Fuzzer, totals.shown.gauges), GAUGE_COUNT, ABSENT, INT64_MAX / 2 },
    { "before", offsetof(Fuzzer, totals.before), COUNTER_COUNT, 0, COUNT_MAX },
    { "run", offsetof(Fuzzer, totals.run), COUNTER_COUNT, 0, COUNT_MAX },
    { "identity", offsetof(Fuzzer, totals.identity), 1, ABSENT, INT64_MAX },
    { "progress", offsetof(Fuzzer, totals.progress), 1, ABSENT, COUNT_MAX },
    { "uptime", offsetof(Fuzzer, totals.uptime), 1, ABSENT, INT64_MAX / 2 },
    { "failure_time", offsetof(Fuzzer, failure_time), 1, 0, INT64_MAX / 2 },
    { "last_count", offsetof(Fuzzer, parser.libfuzzer.last), 1, 0, COUNT_MAX },
    { "start_time", offsetof(Fuzzer, parser.stats.started), 1, ABSENT, COUNT_MAX },
    { "summed_edges", offsetof(Fuzzer, parser.honggfuzz_edges), 1, 0, COUNT_MAX },
};

static json_t *numbers_save(const int64_t *numbers, size_t count) {
    json_t *array = must_have(json_array());
    for (size_t i = 0; i < count; i++)
        (void) json_array_append_new(array, json_integer(numbers[i]));
    return array;
}

static bool numbers_load(const json_t *array, int64_t *numbers, size_t count, int64_t min, int64_t max) {
    for (size_t i = 0; i < count; i++) {
        const json_t *number = json_array_get(array, i);
        numbers[i] = json_integer_value(number);
        if (!json_is_integer(number) || numbers[i] < min || numbers[i] > max)
            return false;
    }
    return true;
}

static json_t *fuzzer_save(const Fuzzer *fuzzer) {
    const LibFuzzerLog *log = &fuzzer->parser.libfuzzer;
    json_t *saved = must_have(json_pack("{s:b}", "certain", fuzzer->engine_is_certain));
    json_put_text(saved, "key", fuzzer->key);
    json_put_text(saved, "name", fuzzer->name);
    json_put_text(saved, "engine", fuzzer->engine ? fuzzer->engine->name : NULL);
    json_put_text(saved, "coverage_variant", fuzzer->coverage_variant);
    json_put_count(saved, "secondary", fuzzer->secondary);
    json_put_count(saved, "foreign", fuzzer->totals.is_foreign);
    json_put_count(saved, "trial", fuzzer->totals.is_trial);
    json_put_count(saved, "forked", log->forked);
    json_put_count(saved, "merged", log->merged);
    json_put_count(saved, "seeds_kept", log->seeds_kept);
    json_put_count(saved, "cov_counts_edges", log->cov_counts_edges);
    json_put_count(saved, "edges_uncounted", fuzzer->totals.edges_uncounted);
    json_put_count(saved, "nesting", log->nesting);
    if (fuzzer->failure.state == FAILURE_OPEN)
        json_put_text(saved, "open_failure", kind_name(fuzzer->failure.kind));
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
        const void *numbers = (const char *) fuzzer + fields[i].offset;
        (void) json_object_set_new(saved, fields[i].key, numbers_save(numbers, fields[i].count));
    }

    json_t *runs = must_have(json_array());
    for (size_t i = 0; i < fuzzer->totals.known_count; i++) {
        const KnownRun *run = &fuzzer->totals.known[i];
        (void) json_array_append_new(runs, json_pack("{s:I,s:o}", "identity", (json_int_t) run->identity,
                                                     "before", numbers_save(run->before, COUNTER_COUNT)));
    }
    (void) json_object_set_new(saved, "runs", runs);
    return saved;
}

char *log_state_save(const LogReader *reader) {
    json_t *fuzzers = must_have(json_array());
    AUTO_JSON json_t *state = must_have(json_pack("{s:s,s:b,s:o}", "format", STATE_FORMAT, "marks",
                                                  reader->options.marks, "fuzzers", fuzzers));
    json_put_text(state, "target", reader->fuzzers.target);
    if (reader->only) {
        json_put_count(state, "campaign_id", reader->only->origin.campaign_id);
        json_put_count(state, "attempt", reader->only->origin.attempt);
    }
    for (size_t i = 0; i < reader->fuzzers.count; i++) {
        const Fuzzer *fuzzer = reader->fuzzers.items[i];
        if (fuzzer->engine || fuzzer->origin.campaign_id >= 0)
            (void) json_array_append_new(fuzzers, fuzzer_save(fuzzer));
    }
    AUTO_FREE char *line = json_format(state);
    return xasprintf("%s\n", line);
}

static bool runs_load(Totals *totals, const json_t *runs) {
    totals->known_count = MIN(json_array_size(runs), KNOWN_RUNS_MAX);
    for (size_t i = 0; i < totals->known_count; i++) {
        const json_t *run = json_array_get(runs, i);
        totals->known[i].identity = json_get_count(run, "identity");
        if (!numbers_load(json_object_get(run, "before"), totals->known[i].before, COUNTER_COUNT, 0,
                          COUNT_MAX))
            return false;
    }
    return true;
}

static bool fuzzer_load(LogReader *reader, const json_t *saved) {
    const char *key = json_get_text(saved, "key"), *name = json_get_text(saved, "name");
    if (!key || (key[0] != '\0' && (!name || reader->options.marks)))
        return false;
    name = name ? name : "";
    Fuzzer *fuzzer = fuzzer_set_get(&reader->fuzzers, span_of(key, strlen(key)), span_of(name, strlen(name)));
    if (!fuzzer)
        return false;

    fuzzer->engine = log_engine_find(json_get_text(saved, "engine"));
    fuzzer->engine_is_certain = fuzzer->engine && json_is_true(json_object_get(saved, "certain"));
    str_replace(&fuzzer->coverage_variant, xstrdup(json_get_text(saved, "coverage_variant")));
    fuzzer->secondary = json_get_count(saved, "secondary") > 0;
    fuzzer->totals.is_foreign = json_get_count(saved, "foreign") > 0;
    fuzzer->totals.is_trial = json_get_count(saved, "trial") > 0;
    fuzzer->parser.libfuzzer.forked = json_get_count(saved, "forked") > 0;
    fuzzer->parser.libfuzzer.merged = json_get_count(saved, "merged") > 0;
    fuzzer->parser.libfuzzer.seeds_kept = json_get_count(saved, "seeds_kept");
    fuzzer->parser.libfuzzer.cov_counts_edges = json_get_count(saved, "cov_counts_edges") > 0;
    fuzzer->parser.libfuzzer.nesting =
        (Nesting) MIN(MAX(json_get_count(saved, "nesting"), 0), NESTING_STARTED);
    /* The rest of that report is still to come, and must not count as a second failure. */
    const int kind = kind_from_name(json_get_text(saved, "open_failure"));
    if (kind >= 0 && fuzzer->failure.state == FAILURE_NONE)
        failure_open(&fuzzer->failure, (Kind) kind, 1, 0);

    for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
        void *numbers = (char *) fuzzer + fields[i].offset;
        if (!numbers_load(json_object_get(saved, fields[i].key), numbers, fields[i].count, fields[i].min,
                          fields[i].max))
            return false;
    }
    /* A state from 0.1.0 does not have this key, and has taken any "cov:" for edges. */
    const int64_t uncounted = json_get_count(saved, "edges_uncounted");
    fuzzer->totals.edges_uncounted = uncounted == ABSENT ? fuzzer->parser.libfuzzer.forked : uncounted > 0;
    if (fuzzer->totals.edges_uncounted)
        fuzzer->totals.shown.gauges[GAUGE_EDGES] = ABSENT;
    return runs_load(&fuzzer->totals, json_object_get(saved, "runs"));
}

static bool is_for_target(const char *saved, const char *target) {
    if (!saved || !target)
        return !saved && !target;
    AUTO_FREE char *repaired = utf8_repair(target, strlen(target));
    return streq(saved, repaired);
}

int log_state_load(LogReader *reader, const char *data, size_t size, Error *error) {
    AUTO_JSON json_t *state = json_loadb(data, size, 0, NULL);
    const char *format = json_get_text(state, "format");
    const json_t *fuzzers = json_object_get(state, "fuzzers");
    const EventOrigin origin = event_origin(state);

    if (!format || !streq(format, STATE_FORMAT) || !json_is_array(fuzzers))
        return error_set(error, -EINVAL, "it is damaged, or no state of this version of fuzzlog2prom");
    if (json_is_true(json_object_get(state, "marks")) != reader->options.marks)
        return error_set(error, -EINVAL, "it was written %s --marks",
                         reader->options.marks ? "without" : "with");
    if (!reader->options.marks && !is_for_target(origin.target, reader->options.target))
        return error_set(error, -EINVAL, "it was written for another --target");

    for (size_t i = 0; i < json_array_size(fuzzers); i++)
        if (!fuzzer_load(reader, json_array_get(fuzzers, i))) {
            fuzzer_set_clear(&reader->fuzzers);
            return error_set(error, -EINVAL, "it is damaged");
        }
    fuzzer_set_assign_targets(&reader->fuzzers);
    if (reader->options.marks && origin.target && origin.campaign_id >= 0)
        (void) marks_set_origin(reader, &origin);
    return 0;
}
