/* Memory, and resources that end with their scope.
 *
 * Running out of memory ends the program. Every program here is restarted by something, keeps
 * nothing that a restart loses, and bounds what it reads, so no caller checks for it. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/param.h> /* MIN, MAX */
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(string, first) __attribute__((format(printf, string, first)))

/* Calls function(&variable) when the variable leaves its scope. */
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(freep)
#define AUTO_CLOSE CLEANUP(closep)

/* Defines functionp(), for CLEANUP(), from a destructor that takes a pointer. */
#define DEFINE_CLEANUP(type, function)                                                                       \
    static inline void function##p(__typeof__(type) *p) {                                                    \
        if (*p)                                                                                              \
            (void) function(*p);                                                                             \
    }

/* Hands a pointer over: yields its value and leaves NULL behind. */
#define TAKE(pointer)                                                                                        \
    ({                                                                                                       \
        __typeof__(pointer) taken_ = (pointer);                                                              \
        (pointer) = NULL;                                                                                    \
        taken_;                                                                                              \
    })

static inline void freep(void *p) {
    free(*(void **) p);
}

/* Closes *fd unless it is negative, and leaves -1. */
static inline void closep(int *fd) {
    if (*fd >= 0)
        (void) close(*fd);
    *fd = -1;
}

static inline int take_fd(int *fd) {
    const int taken = *fd;
    *fd = -1;
    return taken;
}

/* Returns p, or ends the program if it is NULL: for what other libraries allocate. */
void *must_have(void *p) __attribute__((returns_nonnull));

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *p, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *s); /* NULL gives NULL */
char *xstrndup(const char *s, size_t size) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF(1, 2) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list ap) PRINTF(1, 0) __attribute__((returns_nonnull));

/* Frees *field and stores value, which it now owns. */
void str_replace(char **field, char *value);
