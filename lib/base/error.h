/* Code in lib/ returns a negative errno and prints nothing. Where the number cannot say enough,
 * the function also takes an Error and leaves one sentence in it: the place, the offending value
 * and the remedy. The program prints that once. */
#pragma once

#include <errno.h>

#include "base/alloc.h"

typedef struct Error {
    char message[2048];
} Error;

/* Writes the message, in which %m stands for the negative errno r. The arguments may point into
 * the old message, so a caller can put its own place in front. */
void error_format(Error *error, int r, const char *format, ...) PRINTF(3, 4);

/* The same, and yields r. A macro, so that static analysis sees the value pass through. */
#define error_set(error, r, ...)                                                                             \
    ({                                                                                                       \
        const int r_ = (r);                                                                                  \
        error_format(error, r_, __VA_ARGS__);                                                                \
        r_;                                                                                                  \
    })

/* -errno after a failed call; never zero. */
static inline int negative_errno(void) {
    const int r = -errno;
    return r < 0 ? r : -EIO;
}
