#include "reader.h"

#include "lines/terminal.h"
#include "marks.h"

void log_reader_init(LogReader *reader, const LogOptions *options) {
    *reader = (LogReader){
        .options = *options,
        .fuzzers = { .target = options->target, .events = options->events ? &reader->events : NULL },
        .prefixes = options->marks ? 0 : PREFIXES_ALL,
    };
}

void log_reader_done(LogReader *reader) {
    fuzzer_set_clear(&reader->fuzzers);
    buffer_done(&reader->events);
    line_buffer_done(&reader->lines);
    for (size_t i = 0; i < ARRAY_SIZE(reader->docker_streams); i++)
        line_buffer_done(&reader->docker_streams[i]);
    buffer_done(&reader->scratch);
    free(reader->marked_target);
}

static void flush_all(LogReader *reader, Flush why) {
    for (size_t i = 0; i < reader->fuzzers.count; i++)
        fuzzer_flush(reader->fuzzers.items[i], why);
}

static void fix_prefixes(LogReader *reader, unsigned found) {
    reader->prefixes = found;
    if (found & PREFIXES_NAMING)
        fuzzer_set_drop_unnamed(&reader->fuzzers);
}

/* Hands a line to its fuzzer. wrapper is PREFIX_JSON_FILE, if it came out of that, or else 0. */
static void route_line(LogReader *reader, LogLine *line, unsigned wrapper) {
    const bool fixed = reader->prefixes != PREFIXES_ALL;
    const Prefixes prefixes = prefixes_take(line, reader->prefixes, &reader->dates);
    if (fixed && (reader->prefixes & PREFIXES_NAMING) && span_is_empty(prefixes.key))
        return; /* a message of docker or kubectl itself */
    line->text = terminal_trim(line->text);

    Fuzzer *fuzzer = fuzzer_set_get(&reader->fuzzers, prefixes.key, prefixes.name);
    if (!fuzzer)
        return;
    const bool had_engine = fuzzer->engine;
    if (fuzzer_read(fuzzer, line) && fuzzer->engine_is_certain && !fixed)
        fix_prefixes(reader, prefixes.found | wrapper);
    if (!had_engine && fuzzer->engine)
        fuzzer_set_assign_targets(&reader->fuzzers);
    if (reader->prefixes == 0)
        reader->only = fuzzer;
}

static void read_docker_text(LogReader *reader, LineBuffer *stream, Span input, Moment moment) {
    for (Span text; (text = line_buffer_next(stream, &input)).at;) {
        LogLine line = { terminal_trim(terminal_strip_escapes(text, &reader->scratch)), moment,
                         .transient = true };
        route_line(reader, &line, PREFIX_JSON_FILE);
    }
}

/* Reads {"log":"text\n","stream":"stderr","time":"..."}, or returns false. */
static bool read_docker_record(LogReader *reader, const LogLine *line) {
    AUTO_JSON json_t *record = json_loadb(line->text.at, span_size(line->text), JSON_ALLOW_NUL, NULL);
    const json_t *log = json_object_get(record, "log");
    if (!json_is_string(log))
        return false;

    Moment moment = line->moment;
    const char *time = json_get_text(record, "time"), *stream = json_get_text(record, "stream");
    if (time && timestamp_take(&(Span){ time, strchr(time, '\0') }, &reader->dates, &moment))
        moment.timing = TIMING_EXACT; /* Docker leaves out a fraction that is zero */
    read_docker_text(reader, &reader->docker_streams[stream && strcmp(stream, "stderr") == 0],
                     span_of(json_string_value(log), json_string_length(log)), moment);
    return true;
}

void log_reader_feed(LogReader *reader, const char *data, size_t size, int64_t now) {
    Span input = span_of(data, size);
    const bool has_escapes = terminal_has_escapes(input);
    if (!reader->marked)
        reader->now = (Moment){ now, reader->options.recorded ? TIMING_NONE : TIMING_ARRIVAL };

    for (Span text; (text = line_buffer_next(&reader->lines, &input)).at;) {
        if (reader->options.marks && !span_is_empty(text) && *text.at == EVENT_MARK) {
            marks_read(reader, terminal_trim((Span){ text.at + 1, text.end }));
            continue;
        }

        bool transient = line_buffer_owns_last(&reader->lines);
        if ((has_escapes || transient) && terminal_has_escapes(text)) {
            text = terminal_strip_escapes(text, &reader->scratch);
            transient = true;
        }

        LogLine line = { terminal_trim(text), reader->now, transient };
        if (reader->only)
            (void) fuzzer_read(reader->only, &line);
        else if (!(reader->prefixes & PREFIX_JSON_FILE) || !span_starts(line.text, "{\"") ||
                 !read_docker_record(reader, &line))
            route_line(reader, &line, 0);
    }
    flush_all(reader, FLUSH_READ);
}

void log_reader_tick(LogReader *reader) {
    flush_all(reader, FLUSH_TICK);
}

void log_reader_finish(LogReader *reader, bool end_of_input) {
    if (end_of_input && line_buffer_has_unfinished(&reader->lines))
        log_reader_feed(reader, "\n", 1, reader->now.time);
    for (size_t i = 0; end_of_input && i < ARRAY_SIZE(reader->docker_streams); i++)
        if (line_buffer_has_unfinished(&reader->docker_streams[i]))
            read_docker_text(reader, &reader->docker_streams[i], span_of("\n", 1), reader->now);
    flush_all(reader, FLUSH_END);
}
