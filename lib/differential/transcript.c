#include "differential/transcript.h"

#include "base/text.h"

enum {
    ANSWER_SIZE_MAX = 4 * 1024 * 1024
};

void transcript_init(Transcript *transcript, const Strv *dialect) {
    *transcript = (Transcript){ 0 };
    for (DialectKey key = DIALECT_COMPILED; key < DIALECT_MISMATCH; key++) {
        const char *pattern = dialect_get(dialect, key);
        transcript->has_pattern[key] =
            pattern && regcomp(&transcript->patterns[key], pattern, REG_EXTENDED) == 0;
    }
}

void transcript_done(Transcript *transcript) {
    for (DialectKey key = 0; key < DIALECT_KEY_COUNT; key++)
        if (transcript->has_pattern[key])
            regfree(&transcript->patterns[key]);
    strv_done(&transcript->compiled);
    strv_done(&transcript->loaded);
    buffer_done(&transcript->answer);
    *transcript = (Transcript){ 0 };
}

/* The first group of the user's pattern, or NULL. The caller frees it. */
static char *match(const Transcript *transcript, DialectKey key, const char *line) {
    regmatch_t groups[2];
    if (regexec(&transcript->patterns[key], line, ARRAY_SIZE(groups), groups, 0) != 0)
        return NULL;
    return groups[1].rm_so < 0
               ? xstrdup("")
               : xstrndup(line + groups[1].rm_so, (size_t) (groups[1].rm_eo - groups[1].rm_so));
}

static void read_compiled(Transcript *transcript, const char *line) {
    AUTO_FREE char *list = transcript->has_pattern[DIALECT_COMPILED]
                               ? match(transcript, DIALECT_COMPILED, line)
                               : xstrdup(startswith(line, "Compiled modules: "));
    if (list && !streq(list, "(none)"))
        module_list_split(list, &transcript->compiled);
}

static void add_loaded(Transcript *transcript, const char *name) {
    AUTO_FREE char *text = utf8_repair(name, strnlen(name, MODULE_NAME_SIZE_MAX));
    transcript->tells_loaded = true;
    if (transcript->loaded.count < MODULES_MAX && !strv_contains(&transcript->loaded, text))
        strv_add(&transcript->loaded, text);
}

/* "Loaded Modules (2):", and then lines such as "  [1] Bitcoin". */
static void read_loaded(Transcript *transcript, const char *line) {
    if (transcript->has_pattern[DIALECT_LOADED]) {
        AUTO_FREE char *name = match(transcript, DIALECT_LOADED, line);
        if (name)
            add_loaded(transcript, name);
        return;
    }

    const char *number_end = transcript->in_list && startswith(line, "  [") ? strstr(line, "] ") : NULL;
    if (number_end)
        add_loaded(transcript, number_end + strlen("] "));
    transcript->in_list = number_end || startswith(line, "Loaded Modules (");
    transcript->tells_loaded |= streq(line, "No modules loaded!");
}

/* To look for a leak, libFuzzer may run an input twice. Returns whether this is the run's first answer. */
static bool count_answer(Transcript *transcript) {
    if (transcript->input_is_answered)
        return false;
    transcript->input_is_answered = transcript->inputs > 0;
    return ++transcript->answers == 1;
}

static void add_to_answer(Transcript *transcript, const char *data, size_t size) {
    buffer_append(&transcript->answer, data, MIN(size, ANSWER_SIZE_MAX - transcript->answer.size));
}

static bool ends_answer(const char *line) {
    return startswith(line, "Executed ") || startswith(line, "Running: ") || startswith(line, "Module: ") ||
           startswith(line, "==");
}

/* bitcoinfuzz's "Result: VALUE" may go on for several lines. */
static void read_answer(Transcript *transcript, const Line *line) {
    if (transcript->has_pattern[DIALECT_ANSWER]) {
        AUTO_FREE char *result = match(transcript, DIALECT_ANSWER, line->text);
        if (result && count_answer(transcript))
            add_to_answer(transcript, result, strlen(result));
        return;
    }

    const char *result = startswith(line->text, "Result: ");
    transcript->in_answer &= !ends_answer(line->text);
    if (transcript->in_answer) {
        add_to_answer(transcript, "\n", 1);
        add_to_answer(transcript, line->text, line->size);
    } else if (result && count_answer(transcript)) {
        transcript->in_answer = true;
        add_to_answer(transcript, result, line->size - (size_t) (result - line->text));
    }
}

void transcript_read_line(Transcript *transcript, const Line *line) {
    const bool goes_on = transcript->mid_line;

    transcript->mid_line = line->cut;
    if (goes_on) {
        if (transcript->in_answer)
            add_to_answer(transcript, line->text, line->size);
        return;
    }
    if (startswith(line->text, "Running: ")) {
        transcript->inputs++;
        transcript->input_is_answered = false;
    }
    /* This target of bitcoinfuzz ignores LOG_OUTPUTS. */
    transcript->hides_answers |= streq(line->text, "Target: musig2_key_agg");
    read_compiled(transcript, line->text);
    read_loaded(transcript, line->text);
    read_answer(transcript, line);
}
