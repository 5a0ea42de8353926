/* How a service's image starts its engine, and so how we can steer it. */
#pragma once

#include "engine/engine.h"
#include "event/json.h"
#include "target/target.h"

/* Directories of the container. */
typedef struct ArtifactPlaces {
    char *written; /* where the engine will save artifacts, and so the campaign's directory belongs */
    char *usual;   /* where it saves them without us; NULL if that is nowhere in particular */
} ArtifactPlaces;

void artifact_places_done(ArtifactPlaces *places);

/* From the image's description, gives the whole command with its entrypoint, and the environment. owner is
 * the run's. */
int image_set_up(const Config *config, const Target *target, const Engine *engine, const json_t *image,
                 const char *owner, EngineSetup *setup, ArtifactPlaces *places, Error *error);

/* The directory of the container to which the engine adds inputs, or NULL if that cannot be told. */
char *image_corpus(const Target *target, const Engine *engine, const json_t *image);
