/* What a differential fuzzer says of its modules during one run, read line by line. */
#pragma once

#include <regex.h>

#include "base/splitter.h"
#include "differential/dialect.h"

typedef struct Transcript {
    Strv compiled;      /* the module keys that the fuzzer lists when it refuses one */
    Strv loaded;        /* the module names that it lists as it starts */
    bool tells_loaded;  /* it has given that list, which may be empty */
    int64_t inputs;     /* how many "Running:" lines it has printed */
    int64_t answers;    /* at most one for each such input */
    Buffer answer;      /* the first */
    bool hides_answers; /* this target is known never to print its answers */

    /* Private to transcript.c. */
    regex_t patterns[DIALECT_KEY_COUNT];
    bool has_pattern[DIALECT_KEY_COUNT];
    bool in_list;
    bool in_answer;
    bool input_is_answered;
    bool mid_line;
} Transcript;

/* dialect may be NULL. */
void transcript_init(Transcript *transcript, const Strv *dialect);
void transcript_read_line(Transcript *transcript, const Line *line);
void transcript_done(Transcript *transcript);
