/* The builds of a container's target, which are images: the parts of docker_runner that deal with them. */
#pragma once

#include "runner/runner.h"

/* The daemon's description of the target's image. -ENOENT, saying how to build it, if there is none. */
int images_inspect(const Config *config, const Target *target, json_t **ret_image, Error *error);

/* An image's id is both its stamp and its digest. */
int images_identify(const Config *config, const Target *target, char **ret_stamp, Error *error);
bool images_is_unbuilt(const Config *config, const Target *target);
bool images_use_build(Target *target, const KeptBuild *build);

extern const BuildStore images_store;

/* After a build by version 1 of Compose: gives the image the name by which we know it, if that differs. */
int images_adopt_from_compose_1(const Config *config, const Target *target, Error *error);
