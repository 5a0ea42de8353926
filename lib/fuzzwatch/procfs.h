/* Private: the small text files of /proc and /sys. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Holds one file at a time. Start it as { 0 }, and free data. */
typedef struct ProcText {
    char *data;
    size_t capacity;
} ProcText;

/* Reads the file whose path is formatted. Returns 1, 0 if it is gone or hidden from us, or a
 * negative errno. */
int fuzzwatch_proc_read(ProcText *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether a failure with this errno means only that a file is gone or hidden. */
bool fuzzwatch_proc_is_absent(int error);

/* Returns 1 if a cgroup freezer holds the process, 0 if none is seen to, or a negative errno. */
int fuzzwatch_proc_is_frozen(ProcText *text, pid_t pid);
