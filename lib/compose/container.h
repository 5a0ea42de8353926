/* What Docker must be told to run a Compose service. */
#pragma once

#include "base/strv.h"

typedef enum MountType {
    MOUNT_BIND,
    MOUNT_VOLUME,
    MOUNT_TMPFS,
} MountType;

typedef struct Mount {
    MountType type;
    char *source; /* a bind's absolute path as we see it; a volume's name in Docker; else NULL */
    char *target; /* as path_join() leaves it */
    bool read_only;
    bool create;  /* a bind whose missing source is to be made */
    bool relabel; /* a bind that is to be labelled for SELinux */
} Mount;

/* A Compose service, as far as running it goes. What the file did not give is NULL or empty. */
typedef struct Container {
    char *compose_file;
    char *service;
    char *image;           /* image:, else the first of build.tags, else PROJECT-SERVICE */
    char *compose_1_image; /* in that last case PROJECT_SERVICE, as Compose 1 names it */
    bool has_tags;         /* build.tags, which Compose 1 refuses */
    char *build_context;   /* an absolute path, which means nothing if the file gave a URL */
    Strv build_args;
    bool has_entrypoint; /* given, though perhaps empty */
    Strv entrypoint;
    char *user;
    char *working_dir;
    Strv options; /* arguments of `docker create` for the service's other keys, such as --shm-size=1g */
    Mount *mounts;
    size_t mount_count;
    char *artifacts; /* artifacts:, the directory in the container to which the engine writes them */
    Strv host_paths; /* host-path:, as pairs: a directory as we see it, then as the daemon does */
} Container;

void container_done(Container *container);
