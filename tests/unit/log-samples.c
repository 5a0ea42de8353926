/* Every recorded log gives the figures of INDEX.tsv, through every pipe, wherever the reads fall. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>

#include "../../bin/fuzzlog2prom/reader.h"
#include "base/file.h"
#include "base/text.h"

#define NOW (INT64_C(1800000000) * SECOND)

/* The columns of INDEX.tsv. */
enum {
    FILE_NAME,
    EXECUTIONS,
    EDGES,
    FEATURES,
    CORPUS_INPUTS,
    CORPUS_BYTES,
    RSS_MB,
    COLUMN_COUNT
};

typedef struct Pipe {
    const char *name;
    const char *before, *after; /* each line */
    bool journal;               /* it shows a tab as eight spaces, and binary lines not at all */
    bool json;
} Pipe;

static const Pipe pipes[] = {
    { .name = "plain", .before = "", .after = "\n" },
    { .name = "terminal", .before = "\033[0m\033[1;32m", .after = "\033[0m\r\n" },
    { .name = "docker logs -t", .before = "2026-01-31T08:15:00.250000000Z ", .after = "\n" },
    { .name = "compose", .before = "script-1  | ", .after = "\n" },
    { .name = "compose in colour, -t",
      .before = "\033[36mscript-1  | \033[0m2026-01-31T08:15:00.250000000Z ",
      .after = "\r\n" },
    { .name = "kubectl", .before = "[pod/fuzz-7d9f-x2x/script] ", .after = "\n" },
    { .name = "kubectl --timestamps", .before = "[pod/fuzz/script] 2026-01-31T08:15:00.25Z ", .after = "\n" },
    { .name = "journalctl", .before = "Jan 03 08:15:00 host toy[42]: ", .after = "\n", .journal = true },
    { .name = "compose in the journal",
      .before = "Jan  3 08:15:00 host docker[42]: script-1  | ",
      .after = "\n",
      .journal = true },
    { .name = "json-file",
      .before = "{\"log\":",
      .after = ",\"stream\":\"stderr\",\"time\":\"2026-01-31T08:15:00.25Z\"}\n",
      .json = true },
};

static void read_data(const char *name, Buffer *out) {
    const char *top = getenv("TOP");
    AUTO_FREE char *path = xasprintf("%s/tests/data/logs/%s", top ? top : ".", name);
    if (file_read(path, MIB, out) < 0)
        fail_msg("cannot read %s; run from the top of the project, or set TOP", path);
}

static void wrap_line(const Pipe *pipe, Span line, Buffer *out) {
    buffer_puts(out, pipe->before);
    if (pipe->json) {
        AUTO_FREE char *repaired = utf8_repair(line.at, span_size(line));
        AUTO_JSON json_t *log = json_sprintf("%s\n", repaired);
        AUTO_FREE char *quoted = json_format(log);
        buffer_puts(out, quoted);
    } else if (pipe->journal && !utf8_is_valid(line.at, span_size(line)))
        buffer_printf(out, "[%zuB blob data]", span_size(line));
    else
        for (const char *at = line.at; at < line.end; at++)
            if (pipe->journal && *at == '\t')
                buffer_puts(out, "        ");
            else
                buffer_append(out, at, 1);
    buffer_puts(out, pipe->after);
}

static void wrap(const Pipe *pipe, const Buffer *log, Buffer *out) {
    for (Span rest = span_of(log->data, log->size); !span_is_empty(rest);) {
        Span line = rest;
        if (span_take_through(&rest, "\n"))
            line.end = rest.at - 1;
        else
            rest.at = rest.end;
        wrap_line(pipe, line, out);
    }
}

/* Reads in pieces of 1 to longest bytes. */
static Figures read_split(const Buffer *log, size_t longest) {
    CLEANUP(log_reader_done) LogReader reader;
    unsigned seed = 1;
    log_reader_init(&reader, &(LogOptions){ .events = true });
    for (size_t at = 0, size; at < log->size; at += size) {
        size = 1 + (size_t) rand_r(&seed) % longest;
        size = MIN(size, log->size - at);
        AUTO_FREE char *piece = memcpy(xcalloc(size, 1), log->data + at, size);
        log_reader_feed(&reader, piece, size, NOW);
    }
    log_reader_finish(&reader, true);

    Totals none;
    totals_init(&none);
    for (size_t i = 0; i < reader.fuzzers.count; i++)
        if (reader.fuzzers.items[i]->engine)
            return reader.fuzzers.items[i]->totals.shown;
    return none.shown;
}

/* A cell such as "12|34" has a value for each job. Gives their sum, or else the last. */
static int64_t cell_value(const char *cell, bool sum) {
    int64_t value = ABSENT;
    for (Span rest = span_of(cell, strlen(cell)); is_digit(*rest.at); (void) span_take(&rest, "|"))
        value = span_take_count(&rest) + (sum ? MAX(value, 0) : 0);
    return value;
}

static void expect(const char *where, const char *what, int64_t actual, int64_t expected) {
    if (actual != expected)
        fail_msg("%s: %s is %" PRId64 ", not %" PRId64, where, what, actual, expected);
}

static void check_figures(const char *where, const Figures *figures, char *const *cells) {
    /* The index has the last of a merge's attempts. Here the one that crashed counts too. */
    const int64_t crashed = streq(cells[FILE_NAME], "libfuzzer14-merge-crash.log");
    const int64_t rss = count_scale(cell_value(cells[RSS_MB], false), MIB);
    expect(where, "executions", figures->counters[COUNTER_EXECUTIONS],
           cell_value(cells[EXECUTIONS], true) + crashed);
    /* Each log of fork mode starts with as many edges as features, so its edges may be features. */
    const bool forked = strstr(cells[FILE_NAME], "-fork-") != NULL;
    expect(where, "edges", figures->gauges[GAUGE_EDGES], forked ? ABSENT : cell_value(cells[EDGES], false));
    expect(where, "features", figures->gauges[GAUGE_FEATURES], cell_value(cells[FEATURES], false));
    expect(where, "inputs", figures->gauges[GAUGE_CORPUS_INPUTS], cell_value(cells[CORPUS_INPUTS], false));
    expect(where, "bytes", figures->gauges[GAUGE_CORPUS_BYTES], cell_value(cells[CORPUS_BYTES], false));
    expect(where, "memory", figures->gauges[GAUGE_PEAK_RSS], rss == 0 ? ABSENT : rss);
}

static void check_log(const char *name, char *const *cells) {
    static const size_t longest[] = { 1, 17, 300, 5000 };
    CLEANUP(buffer_done) Buffer log = { 0 };
    read_data(name, &log);
    const Figures plain = read_split(&log, SIZE_MAX);

    for (size_t p = 0; p < ARRAY_SIZE(pipes); p++) {
        CLEANUP(buffer_done) Buffer piped = { 0 };
        AUTO_FREE char *where = xasprintf("%s through %s", name, pipes[p].name);
        wrap(&pipes[p], &log, &piped);
        const Figures whole = read_split(&piped, SIZE_MAX);
        check_figures(where, &whole, cells);
        assert_memory_equal(whole.counters, plain.counters, sizeof plain.counters);
        for (size_t i = 0; i < ARRAY_SIZE(longest); i++) {
            const Figures split = read_split(&piped, longest[i]);
            if (memcmp(&split, &whole, sizeof whole) != 0)
                fail_msg("%s differs in reads of up to %zu bytes", where, longest[i]);
        }
    }
}

static void every_log_matches_the_index(void **state) {
    (void) state;
    CLEANUP(buffer_done) Buffer index = { 0 };
    size_t checked = 0;
    read_data("INDEX.tsv", &index);

    char *rows = index.data;
    (void) strsep(&rows, "\n");
    for (char *row; (row = strsep(&rows, "\n")) && *row; checked++) {
        char *cells[COLUMN_COUNT];
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            cells[i] = must_have(strsep(&row, "\t"));

        const char *name = cells[FILE_NAME];
        const bool has_stats = startswith(name, "afl") && !streq(cells[EXECUTIONS], "-");
        AUTO_FREE char *stats = xasprintf("%.*s.fuzzer_stats", (int) (strlen(name) - strlen(".log")), name);
        check_log(has_stats ? stats : name, cells);
    }
    assert_true(checked >= 60);
}

int main(void) {
    const struct CMUnitTest tests[] = { cmocka_unit_test(every_log_matches_the_index) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
