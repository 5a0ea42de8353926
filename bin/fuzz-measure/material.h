/* What there is to measure: a target's corpus and, beside it, the inputs that are pending. Those are its new
 * seeds, what a running engine keeps in a queue of its own, and what libFuzzer starts from if it has nothing.
 */
#pragma once

#include "db/campaign.h"
#include "runner/folder.h"
#include "runner/runner.h"

/* Start it as { .folder = FOLDER_INIT }. */
typedef struct Material {
    const Config *config;
    const Target *target;
    const Campaign *campaign; /* the latest; its id is 0 if there is none */
    Folder folder;            /* without a path if the corpus is not on this host */
    Strv seeds;
    char *pending; /* from material_gather(): the directory of those inputs */
} Material;

void material_find(Material *material, const Config *config, const Target *target, const Campaign *campaign);

/* A digest that changes whenever the build, its command or an input does. The caller frees it. */
int material_stamp(const Material *material, char **ret_stamp, Error *error);

/* Copies the pending inputs to directory. What cannot be read goes to warnings. */
int material_gather(Material *material, const char *directory, Strv *warnings, Error *error);

/* Adds corpus_inputs, seeded, max_len and inputs_at_limit to a summary, as far as they are known. first_run
 * is when the target's first campaign began, or ABSENT. */
void material_describe(const Material *material, const EngineSetup *setup, int64_t first_run,
                       json_t *summary);

/* The file with that digest that the target has called seen; or NULL. The caller frees it. */
char *material_locate(const Material *material, const char *seen, const char *sha256);

void material_done(Material *material);
