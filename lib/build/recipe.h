/* Where and how each kind of source is built, unless the configuration says. */
#pragma once

#include "config/entries.h"
#include "target/target.h"

/* Where its commands run, for the caller to free. */
char *recipe_folder(const SourceConfig *source);

/* May be empty. With NULL for config, Docker is not asked which Compose this host has. */
Strv recipe_build(const Config *config, const SourceConfig *source);

/* Whether that command is the default one, and falls back on a docker-compose of version 1. That names images
 * in its own way, and refuses a file that has build.tags. */
bool recipe_uses_compose_1(const SourceConfig *source, const Strv *command);
#define RECIPE_COMPOSE_1_CURE                                                                                \
    "install Compose 2 or later (Ubuntu's docker-compose-v2, Debian 13's docker-compose, or Docker's "       \
    "docker-compose-plugin), or give each service image: in place of build.tags"

/* Whether the command names $TARGET, and so is run once for each. */
bool recipe_is_for_each_target(const Strv *command);

/* Whether its programs are built into $OUT, a folder of ours. */
bool recipe_needs_output(const SourceConfig *source);

/* Fills in the command's variables. target is NULL for the whole source, and output is $OUT or NULL. */
Strv recipe_expand(const Strv *command, const Target *target, const char *output);

/* The flag that turns off the cache of that command, or NULL. It goes before the last word. */
const char *recipe_no_cache_flag(const SourceConfig *source);
