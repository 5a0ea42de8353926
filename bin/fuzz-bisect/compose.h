/* Building a Compose project under names of our own, so that the images that campaigns run keep theirs. */
#pragma once

#include "scratch.h"

typedef struct PrivateBuild {
    Strv images;    /* SERVICE=IMAGE */
    Strv variables; /* they lead Compose to our file of overrides */
} PrivateBuild;

void private_build_done(PrivateBuild *build);

/* For the project in our checkout. label tells this build's images from those of any other. */
int private_build_prepare(const Config *config, const Scratch *scratch, const char *label,
                          PrivateBuild *build, Error *error);

/* The source's build command for that service, whose image the user calls image. */
Strv private_build_command(const PrivateBuild *build, const Strv *command, bool is_default,
                           const char *service, const char *image);
