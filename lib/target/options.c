#include "target/options.h"

#include <ctype.h>
#include <strings.h>

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "yaml/parse.h"

typedef enum SectionKind {
    SECTION_FLAGS,
    SECTION_SANITIZER,
    SECTION_ENV,
    SECTION_IGNORED,
} SectionKind;

typedef struct Section {
    const char *name;
    SectionKind kind;
    const char *variable;
} Section;

static const Section sections[] = {
    { "libfuzzer", SECTION_FLAGS, NULL },
    { "asan", SECTION_SANITIZER, "ASAN_OPTIONS" },
    { "msan", SECTION_SANITIZER, "MSAN_OPTIONS" },
    { "ubsan", SECTION_SANITIZER, "UBSAN_OPTIONS" },
    { "hwasan", SECTION_SANITIZER, "HWASAN_OPTIONS" },
    { "env", SECTION_ENV, NULL },
    { "afl", SECTION_IGNORED, NULL },
    { "honggfuzz", SECTION_IGNORED, NULL },
    { "centipede", SECTION_IGNORED, NULL },
};

typedef struct Reader {
    const char *path;
    unsigned line;
    const Section *section;
    unsigned count;
    FuzzerOptions options;
} Reader;

static void reader_done(Reader *reader) {
    fuzzer_options_done(&reader->options);
}

static void enter_section(Reader *reader, const char *name) {
    static const Section unknown = { "", SECTION_IGNORED, NULL };
    CLEANUP(strv_done) Strv known = { 0 };

    for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
        reader->section = &sections[i];
        if (strcasecmp(sections[i].name, name) == 0)
            return;
        strv_add(&known, sections[i].name);
    }
    reader->section = &unknown;
    strv_addf(&reader->options.warnings, "%s:%u: the section [%s] is ignored%s", reader->path, reader->line,
              name, text_suggest(name, &known).text);
}

static void add_sanitizer_option(Strv *sanitizers, const char *variable, const char *key, const char *value) {
    const char *earlier = env_get(sanitizers, variable);
    /* Outside quotes, a sanitizer ends a value at any of these. */
    const char *quote = strpbrk(value, " \t,:") ? "\"" : "";
    AUTO_FREE char *options =
        xasprintf("%s%s%s=%s%s%s", earlier ?: "", earlier ? ":" : "", key, quote, value, quote);
    env_set(sanitizers, variable, options);
}

static void add_option(Reader *reader, char *key, const char *value) {
    FuzzerOptions *options = &reader->options;
    const SectionKind kind = reader->section->kind;

    for (char *at = key; *at && kind != SECTION_ENV; at++)
        *at = (char) tolower((unsigned char) *at);

    if (kind == SECTION_ENV)
        env_set(&options->env, key, value);
    else if (kind == SECTION_SANITIZER)
        add_sanitizer_option(&options->sanitizers, reader->section->variable, key, value);
    else if (!streq(key, "dict"))
        strv_addf(&options->flags, "-%s=%s", key, value);
    else if (value[0] != '\0') {
        AUTO_FREE char *dir = path_dirname(reader->path);
        str_replace(&options->dictionary, path_join(dir, value));
        str_replace(&options->dictionary_place, xasprintf("%s:%u", reader->path, reader->line));
    }
}

/* Takes the quotes from around a value, or a comment from after it. */
static char *value_clean(char *value) {
    value = input_trim(value);
    char *closing = value[0] == '"' || value[0] == '\'' ? strchr(value + 1, value[0]) : NULL;
    if (closing && (closing[1] == '\0' || strchr("#;", closing[1 + strspn(closing + 1, " \t")]))) {
        *closing = '\0';
        return value + 1;
    }
    for (char *at = value; *at; at++)
        if (isblank((unsigned char) at[0]) && (at[1] == '#' || at[1] == ';')) {
            *at = '\0';
            break;
        }
    return input_trim(value);
}

static int read_line(Reader *reader, char *line, Error *error) {
    if (line[0] == '\0' || line[0] == '#' || line[0] == ';')
        return 0;
    if (++reader->count > FUZZER_OPTIONS_MAX)
        return error_set(error, -EINVAL, "more than %d options; remove some", FUZZER_OPTIONS_MAX);

    char *closing = line[0] == '[' ? strchr(line, ']') : NULL;
    if (closing) {
        *closing = '\0';
        enter_section(reader, input_trim(line + 1));
        return 0;
    }
    if (!reader->section)
        return error_set(error, -EINVAL, "this line is in no section; put [libfuzzer] above it");
    if (reader->section->kind == SECTION_IGNORED)
        return 0;

    line += line[0] == '-'; /* pasted from a command line */
    const size_t key_size = strcspn(line, "=: \t");
    char *separator = line + key_size + strspn(line + key_size, " \t");
    if (key_size == 0 || (*separator != '=' && *separator != ':'))
        return error_set(error, -EINVAL, "this line is no option; write it like 'max_len = 1024'");
    line[key_size] = '\0';
    add_option(reader, line, value_clean(separator + 1));
    return 0;
}

int fuzzer_options_parse(const char *text, const char *path, FuzzerOptions *ret_options, Error *error) {
    CLEANUP(reader_done) Reader reader = { .path = path };
    AUTO_FREE char *copy = xstrdup(text);

    for (char *at = copy; (at = strstr(at, NO_BREAK_SPACE));)
        memset(at, ' ', strlen(NO_BREAK_SPACE));
    for (char *rest = copy; rest;) {
        reader.line++;
        const int r = read_line(&reader, input_trim(strsep(&rest, "\n")), error);
        if (r < 0)
            return error_set(error, r, "%s:%u: %s", path, reader.line, error->message);
    }
    *ret_options = reader.options;
    reader.options = (FuzzerOptions){ 0 };
    return 0;
}

void fuzzer_options_done(FuzzerOptions *options) {
    strv_done(&options->flags);
    free(options->dictionary);
    free(options->dictionary_place);
    strv_done(&options->sanitizers);
    strv_done(&options->env);
    strv_done(&options->warnings);
    *options = (FuzzerOptions){ 0 };
}
