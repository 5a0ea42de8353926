/* Tells a fuzzer from the other files of a build, without running any. */
#pragma once

typedef enum Probe {
    PROBE_OTHER,
    PROBE_FUZZER,         /* a program that holds libFuzzer, or an OSS-Fuzz wrapper script */
    PROBE_NOT_EXECUTABLE, /* such a program, without an execute bit */
} Probe;

/* Returns a Probe, or a negative errno for an executable that cannot be read. Follows links. */
int probe_file(const char *path);
