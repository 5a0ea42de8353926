/* Running our other programs for a round, so that a signal to stop reaches them. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"

typedef struct Subcommand {
    const Strv *argv;
    const Buffer *in;  /* NULL for no input */
    Buffer *out, *err; /* take what it prints; with NULL, that goes to our stderr */
} Subcommand;

/* Returns the status, or a negative errno: -ECANCELED once we have been told to stop. */
int subcommand_run(const Subcommand *subcommand, Error *error);

/* The same, where any status but 0 is an error. */
int subcommand_require(const Subcommand *subcommand, Error *error);

/* The descriptor of our signals. They are blocked from the first call on. */
int round_signals(void);
