/* What the static libraries expect of the program. */
#include "base/alloc.h"

void *xmalloc(size_t size);
void *xrealloc(void *p, size_t size);
void *__wrap_dlopen(const char *file, int flags);

/* libiberty needs these two. Its own come in one object with an xcalloc(), which would clash with ours. */
void *xmalloc(size_t size) {
    return xrealloc(NULL, size);
}

void *xrealloc(void *p, size_t size) {
    return xreallocarray(p, MAX(size, 1), 1);
}

/* libdw would load the client of debuginfod, which asks servers for debug files. rules.mk sends it here. */
void *__wrap_dlopen(const char *file, int flags) {
    (void) file, (void) flags;
    return NULL;
}
