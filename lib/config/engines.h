/* The engines' names, and what must be known of each to read a configuration and describe a target.
 * How an engine is run is in lib/engine. */
#pragma once

#include <stdbool.h>

typedef enum EngineKind {
    ENGINE_LIBFUZZER,
    ENGINE_AFLPP,
    ENGINE_GO,
    ENGINE_COMMAND,
    ENGINE_KIND_COUNT,
} EngineKind;

typedef struct EngineTraits {
    const char *name;

    /* The option of engine-args that names a dictionary, and may be given several times; or NULL. */
    const char *dictionary_option;

    /* The option of engine-args that names PROGRAM.cmplog, a second build that logs comparisons; or NULL. */
    const char *companion_option;

    /* Of a target's variants, one for the engine with the highest is the main one. */
    int preference;

    bool chosen_by_source; /* the key engine: can neither name it nor replace it */
    bool runs_in_containers;
    bool runs_in_rounds;

    /* The keys of a target that it has a use for. */
    bool takes_artifacts, takes_directory, takes_engine_args, takes_max_len, takes_replayer;

    /* The engine is linked into the target's program. So its flags, -dict= and -max_len= among them, go in
     * the target's command, and the program replays a file that it is given. */
    bool is_in_program;

    /* Its programs may be linked with a driver that replays files, and then need no replayer. */
    bool may_have_driver;

    /* It keeps its queue and its figures in the campaign's work directory, and does not print them. */
    bool has_own_queue;
} EngineTraits;

const EngineTraits *engine_traits(EngineKind kind);

static inline const char *engine_name(EngineKind kind) {
    return engine_traits(kind)->name;
}
