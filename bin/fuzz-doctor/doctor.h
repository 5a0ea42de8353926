#pragma once

#include "host/identity.h"
#include "target/variant.h"

/* In rising order of concern. */
typedef enum Health {
    HEALTH_SKIPPED,
    HEALTH_OK,
    HEALTH_WARNING, /* campaigns run, but something is lost */
    HEALTH_FAILED,  /* a campaign will not run, or not for long */
    HEALTH_COUNT,
} Health;

typedef struct Doctor {
    bool json;
    Identity identity;
    Config config;
    TargetList targets; /* of every source that can be read, as the caller sees them */

    const char *check;             /* the one under way */
    Strv said;                     /* its findings so far */
    unsigned counts[HEALTH_COUNT]; /* of all findings */
} Doctor;

#define TARGETS_FOREACH(target, list)                                                                        \
    for (const Target *target##_end = (list)->count ? (list)->items + (list)->count : NULL,                  \
                      *(target) = (list)->count ? (list)->items : NULL;                                      \
         (target) != target##_end; (target)++)

/* Each variant of each target; a target without variants counts as one. */
#define VARIANTS_FOREACH(variant, list)                                                                      \
    TARGETS_FOREACH (variant##_main, list)                                                                   \
        for (const Target *(variant) = variant##_main; (variant);                                            \
             (variant) = variant_after(variant##_main, variant))

static inline const Target *variant_after(const Target *target, const Target *variant) {
    const size_t next = variant == target ? 1 : (size_t) (variant - target->others) + 2;
    return next < target_variant_count(target) ? target_variant_at(target, next) : NULL;
}

/* Prints a finding, unless this check has made it already. cure is NULL where all is well. */
void report(Doctor *doctor, Health health, const char *cure, const char *format, ...) PRINTF(4, 5);

/* The same for one of lib/'s sentences, which hold their cure after a semicolon. */
void report_error(Doctor *doctor, Health health, const char *message);

void report_summary(const Doctor *doctor);

/* Whether campaigns will be units, and not only runs in the foreground. */
bool uses_units(const Doctor *doctor);

/* Warns of the variants that cannot run, and of those that may be of different commits. */
void report_variants(Doctor *doctor, const Config *config, const TargetList *list);

typedef void Check(Doctor *doctor);

Check check_access, check_targets;                     /* targets.c */
Check check_state, check_disk, check_textfile;         /* storage.c */
Check check_database, check_troubles;                  /* troubles.c */
Check check_systemd, check_cgroups, check_lingering;   /* systemd.c */
Check check_docker, check_host_paths, check_run_limit; /* docker.c */
Check check_sandbox, check_aflpp, check_symboliser;    /* engines.c */
Check check_ptrace, check_inotify;                     /* kernel.c */
Check check_exporter;                                  /* metrics.c */
