/* The runners' names, and how a target is described for each. How they run it is in lib/runner. */
#pragma once

#include "event/json.h"
#include "target/target.h"

typedef struct RunnerTraits {
    const char *name;
    bool leaves_containers; /* if its launcher is killed; docker_list() finds them */

    /* Takes in the keys of the target's entry under targets:. One that it cannot use is a problem. */
    void (*apply_keys)(Target *target, const Config *config, const TargetConfig *own);

    /* Adds the keys that only its targets have. May be NULL. */
    void (*put_json)(json_t *object, const Target *target);

    /* The name of the image that holds the target's program. NULL if that is a file of this host. */
    const char *(*image)(const Target *target);
} RunnerTraits;

const RunnerTraits *runner_traits(RunnerKind kind);

static inline const char *runner_name(RunnerKind kind) {
    return runner_traits(kind)->name;
}

/* For a name from a campaign's row. Native for an unknown one. */
RunnerKind runner_kind_of(const char *name);

/* The path of the target's program. NULL if it has none, or that is not a file of this host. */
const char *target_program(const Target *target);

/* Where a native target runs, or the build context of a container's. NULL if it has neither. */
const char *target_project(const Target *target);

/* What a build of the target makes: its program, or its image. NULL if a problem keeps that unknown. */
const char *target_build_name(const Target *target);
