/* What the sources of targets share. A source is one function, and a row in list.c. */
#pragma once

#include "config/entries.h"
#include "target/target.h"

/* One pass over the sources. */
typedef struct Scan {
    const Config *config;
    const char *only;         /* the one name that is wanted, or NULL for all */
    bool any_profile;         /* as for Compose, a service that is asked for needs no active profile */
    bool ignores_kept;        /* take the programs from the project, and not from our copies */
    int64_t kept_build;       /* the number of the kept build to take them from; 0 for the newest */
    const char *build_output; /* the folder into which a Go module has just been built, or NULL */
    TargetList list;
    Strv passed_over; /* NAME=REASON, for what looks like a target and is none */
    Strv failures;    /* NUMBER=ERROR, for each source of variants that cannot be read */
} Scan;

/* Adds a source's targets to scan. Fails only if the source as a whole cannot be read. */
typedef int SourceReader(Scan *scan, const SourceConfig *source, Error *error);

SourceReader bitcoinfuzz_source_read;
SourceReader cargo_source_read;
SourceReader compose_source_read;
SourceReader directory_source_read;
SourceReader go_source_read;
SourceReader lodestar_source_read;

/* In a checkout of bitcoinfuzz: the one program, and the file that names its targets. */
#define BITCOINFUZZ_PROGRAM "bitcoinfuzz"
#define BITCOINFUZZ_DRIVER "driver.cpp"

/* The folders with cargo-fuzz's Cargo.toml, and with Lodestar's build.zig. The caller frees them. */
char *cargo_fuzz_directory(const SourceConfig *source);
char *lodestar_directory(const SourceConfig *source);

/* Where a target's program is: in our copy of its newest build, or else in built. The caller frees it. */
char *scan_program_directory(const Scan *scan, const SourceConfig *source, const char *name,
                             const char *built);

/* Whether name gets past the source's include: and exclude:. */
bool source_admits(const SourceConfig *source, const char *name);

/* Notes that a source of variants cannot be read, and tells why one could not; NULL if it could. */
void scan_set_failure(Scan *scan, const SourceConfig *source, const char *message);
const char *scan_failure(const Scan *scan, const SourceConfig *source);

/* A native target of that source, or its variant. */
Target scan_new_target(const Scan *scan, const SourceConfig *source, const char *name, const char *origin);

/* Whether further sources may add variants to it. */
bool target_joins_sources(const Target *target);

/* Whether name is wanted, and gets past the source's include: and exclude:. */
bool scan_wants(Scan *scan, const SourceConfig *source, const char *name);

/* Notes why name is no target, for whoever asks for it. */
void scan_pass_over(Scan *scan, const char *name, const char *format, ...) PRINTF(3, 4);

/* Adds those warnings that have not been given yet. */
void scan_warn(Scan *scan, const Strv *warnings);

/* Takes the target over. A variant joins the others of its name. Apart from that, one whose name is taken or
 * not valid is dropped, with a warning. */
void scan_add(Scan *scan, Target *target);

void scan_done(Scan *scan);

/* A target with all that the configuration says of it. own is its entry of targets:, or NULL. */
Target target_new(const Config *config, const TargetConfig *own, const char *name, const char *source,
                  const char *origin, RunnerKind runner);

/* Sets a variable for the source. It overrules defaults:, but not the target's own env:. */
void target_put_variable(Target *target, const TargetConfig *own, const char *assignment);

/* Keeps the first problem. */
void target_set_problem(Target *target, const char *format, ...) PRINTF(2, 3);

/* Gives the target a problem unless path, which was named at place, can be read. */
void target_require_readable(Target *target, const char *place, const char *what, const char *path);
