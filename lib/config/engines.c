#include "config/engines.h"

static const EngineTraits traits[ENGINE_KIND_COUNT] = {
    [ENGINE_LIBFUZZER] = {
        .name = "libfuzzer",
        .preference = 2,
        .runs_in_containers = true,
        .runs_in_rounds = true,
        .takes_directory = true,
        .takes_max_len = true,
        .is_in_program = true,
    },
    [ENGINE_AFLPP] = {
        .name = "aflpp",
        .preference = 1,
        .runs_in_rounds = true,
        .takes_directory = true,
        .takes_engine_args = true,
        .takes_max_len = true,
        .takes_replayer = true,
        .dictionary_option = "-x",
        .companion_option = "-c",
        .may_have_driver = true,
        .has_own_queue = true,
    },
    [ENGINE_GO] = {
        .name = "go",
        .chosen_by_source = true,
        .takes_engine_args = true,
    },
    [ENGINE_COMMAND] = {
        .name = "command",
        .takes_artifacts = true,
        .takes_directory = true,
        .takes_replayer = true,
    },
};

const EngineTraits *engine_traits(EngineKind kind) {
    return &traits[kind];
}
