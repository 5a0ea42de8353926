/* What publish and minimise share: their options, and the way from a candidate to the current version.
 * A function that takes an Error gives -ECANCELED, and no message, once a signal asks us to stop. */
#pragma once

#include "cli/cli.h"
#include "corpus/inputs.h"
#include "corpus/store.h"
#include "event/json.h"

typedef struct Publisher {
    const char *root;
    const char *target;
    InputLimits limits;
    Strv replay;
    int64_t timeout;
    bool json;

    CorpusStore store;
    int signals;

    /* What it has published. */
    int64_t generation;
    int64_t inputs;
    int64_t bytes;
} Publisher;

#define PUBLISHER_INIT                                                                                       \
    { .limits = INPUT_LIMITS, .timeout = HOUR, .signals = -1 }

enum {
    OPTION_ROOT = OPTION_FIRST,
    OPTION_TARGET,
    OPTION_MAX_LEN,
    OPTION_REPLAY,
    OPTION_TIMEOUT,
    OPTION_JSON,
    OPTION_FIRST_OF_VERB,
};

/* clang-format off */
#define PUBLISHER_OPTIONS                                      \
    { "root", required_argument, NULL, OPTION_ROOT },          \
    { "target", required_argument, NULL, OPTION_TARGET },      \
    { "max-len", required_argument, NULL, OPTION_MAX_LEN },    \
    { "replay", required_argument, NULL, OPTION_REPLAY },      \
    { "timeout", required_argument, NULL, OPTION_TIMEOUT },    \
    { "json", no_argument, NULL, OPTION_JSON }
/* clang-format on */

#define PUBLISHER_HELP                                                                                       \
    "      --root STATE     the directory that holds corpus/ and staging/\n"                                 \
    "      --target T       whose corpus it is\n"                                                            \
    "      --max-len N      the most bytes that one input may have\n"                                        \
    "      --replay COMMAND must succeed, given a directory of the inputs\n"                                 \
    "      --timeout DURATION\n"                                                                             \
    "                       the longest that a command may take (1h)\n"                                      \
    "      --json           print the result as an object\n"

/* Both return CLI_CONTINUE or the exit status. The first takes the standard options too; the second
 * is for when all have been taken. */
int publisher_take_option(Publisher *publisher, int option, const char *help);
int publisher_check_options(const Publisher *publisher);

/* Waits for the lock on the target's corpus, and holds it until publisher_done(). */
int publisher_open(Publisher *publisher, Error *error);
void publisher_done(Publisher *publisher);

/* Copies a flat directory of inputs to a new scratch directory, for a command to do with as it likes. */
int publisher_copy_to_scratch(Publisher *publisher, const char *from, const char *name, char **ret_path,
                              Error *error);

int publisher_publish(Publisher *publisher, const char *candidate, Error *error);

json_t *publisher_to_json(const Publisher *publisher);
char *publisher_describe(const Publisher *publisher);

/* Reports the failure r, and returns the exit status. */
int publisher_fail(const Publisher *publisher, int r, const Error *error);
