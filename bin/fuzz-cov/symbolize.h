/* Asks llvm-symbolizer where addresses are in the source. */
#pragma once

#include "base/list.h"
#include "event/json.h"
#include "results.h"

typedef struct Symbolizer {
    const char *program; /* NULL for llvm-symbolizer */
    bool mangled;
} Symbolizer;

typedef struct Question {
    LIST_OF(uint64_t) addresses;
    /* Called for each address in turn, with a line of JSON. */
    void (*answer)(void *context, size_t index, const char *line);
    void *context;
} Question;

int symbolize(const Symbolizer *symbolizer, const Results *results, const Module *module,
              const Question *question, Error *error);

/* The array of frames in an answer, the innermost first; or NULL. */
json_t *symbolize_frames(const char *line);

/* The path that a frame has under key, in one form for each file; "" if it has none. The caller frees it. */
char *symbolize_file(const json_t *frame, const char *key);
