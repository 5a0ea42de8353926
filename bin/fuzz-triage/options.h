#pragma once

#include "base/strv.h"
#include "differential/dialect.h"
#include "signature/signature.h"

typedef enum Verb {
    VERB_SIGNATURE,
    VERB_REPLAY,
    VERB_MINIMISE,
    VERB_MODULES,
} Verb;

/* All strings but those of the dialect are borrowed from argv. */
typedef struct Options {
    Verb verb;
    SignatureOptions keys;
    Strv dialect;
    Ask ask;
    bool json;
    int64_t runs;
    int64_t budget;
    int64_t search_time; /* --for */
    const char *known;
    const char *signature;
    const char *output;
    char **files; /* the reports, the inputs, or the one artifact */
    int file_count;
    const char *const *command; /* ends with NULL */
} Options;

/* Returns CLI_CONTINUE, or the exit status. */
int options_parse(int argc, char **argv, Options *options);
void options_done(Options *options);
