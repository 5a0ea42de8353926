/* The entries of sources:, targets:, schedules: and notify:. What the file did not give is NULL or empty. */
#pragma once

#include "config/config.h"
#include "config/engines.h"
#include "config/keys.h"

enum {
    VARIANTS_MAX = 8 /* of one target; each sanitised one replays every new input */
};

struct SourceConfig {
    char *origin; /* FILE:LINE */
    char *kind;   /* the key that gave path, such as "compose" */
    char *path;
    char *variant;
    Strv include, exclude; /* glob patterns */
    Strv profiles;
    Strv tags;       /* Go's build tags */
    char *host_dir;  /* host-path: as one path */
    Strv host_paths; /* host-path: as a map, in pairs */

    /* For fuzz-update(1). The numbers are 0 unless given. */
    Strv update, build;
    char *checkout;
    int64_t build_millicores;
    int64_t build_timeout;
    int64_t rebuild_after;

    /* For fuzz-bisect(1). */
    int64_t bisect;
    Strv bisect_files;
};

/* One entry of a target's variants:. */
typedef struct VariantConfig {
    char *origin; /* FILE:LINE */
    char *name;
    Strv command;
    bool has_engine;
    EngineKind engine;
    Strv engine_args;
    Strv replayer;
    Settings settings; /* only env */
} VariantConfig;

struct TargetConfig {
    char *origin; /* FILE:LINE */
    char *name;
    Strv command; /* empty for a target that comes from a source, or has variants */
    VariantConfig *variants;
    size_t variant_count;
    bool has_engine;
    EngineKind engine;
    Strv seeds;
    char *corpus;
    char *artifacts; /* as it was written, since it may be a container's path */
    char *directory;
    int64_t max_len; /* or ABSENT */
    Strv replayer;
    Strv engine_args;
    char *engine_path;
    char *pattern;
    Strv dialect; /* differential: */
    Settings settings;
};

/* Whether it has a build command, of its own or by its kind. */
bool source_can_build(const SourceConfig *source);

/* Each takes a whole Config as its field. */
KeyReader config_read_sources;
KeyReader config_read_targets;
KeyReader config_read_schedules;
KeyReader config_read_receivers;

/* Takes an EngineKind. */
KeyReader config_read_engine;

/* Takes a Strv. */
KeyReader config_read_dialect;

/* Whether a target takes that key, apart from the settings that defaults: takes too. */
bool config_is_target_key(const char *name);

void config_entries_done(Config *config);

/* The entry of targets: with that name, or NULL. */
const TargetConfig *config_target(const Config *config, const char *name);
