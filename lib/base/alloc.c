#include "base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void *must_have(void *p) {
    if (!p) {
        (void) fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        abort();
    }
    return p;
}

void *xcalloc(size_t count, size_t size) {
    return must_have(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xreallocarray(void *p, size_t count, size_t size) {
    return must_have(reallocarray(p, MAX(count, 1), MAX(size, 1)));
}

char *xstrdup(const char *s) {
    return s ? must_have(strdup(s)) : NULL;
}

char *xstrndup(const char *s, size_t size) {
    return must_have(strndup(s, size));
}

char *xvasprintf(const char *format, va_list ap) {
    char *s = NULL;
    return must_have(vasprintf(&s, format, ap) < 0 ? NULL : s);
}

char *xasprintf(const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    char *s = xvasprintf(format, ap);
    va_end(ap);
    return s;
}

void str_replace(char **field, char *value) {
    free(*field);
    *field = value;
}
