/* Tells a fuzzer from the other files of a build, without running any. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum Probe {
    PROBE_OTHER,
    PROBE_FUZZER,         /* a program that holds libFuzzer, or an OSS-Fuzz wrapper script */
    PROBE_AFLPP,          /* a program that AFL++ has instrumented */
    PROBE_NOT_EXECUTABLE, /* one of those, without an execute bit */
} Probe;

/* Whether the name is that of a library, or of a tool that OSS-Fuzz puts beside the fuzzers. */
bool probe_is_tool_name(const char *name);

/* Returns a Probe, or a negative errno for an executable that cannot be read. Follows links. */
int probe_file(const char *path);

/* Whether the program was linked with AFL++'s stand-in for libFuzzer. */
bool probe_is_aflpp_driver(const char *path);

bool probe_has_leak_sanitizer(const char *path);

/* Whether the program writes a profile of the lines that it has run, for llvm-cov or gcov. */
bool probe_is_coverage_build(const char *path);

/* Whether that part of a file holds head directly followed by tail, or a negative errno. The text is given in
 * two parts so that our own programs, which hold both, do not match. */
int probe_range_holds(int fd, int64_t start, int64_t length, const char *head, const char *tail);

/* Whether the file holds word, and not just as part of a longer one; but a C++ symbol puts a word between a
 * number and any letter. With as_constant, a program must have it as a whole string. */
bool probe_has_word(const char *path, const char *word, bool as_constant);
