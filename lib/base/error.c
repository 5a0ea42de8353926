#include "base/error.h"

#include <stdio.h>

void error_format(Error *error, int r, const char *format, ...) {
    Error fresh;
    va_list ap;
    va_start(ap, format);
    errno = -r;
    (void) vsnprintf(fresh.message, sizeof fresh.message, format, ap);
    va_end(ap);
    *error = fresh;
}
