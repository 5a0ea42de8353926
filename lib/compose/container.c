#include "compose/container.h"

void container_done(Container *container) {
    free(container->compose_file);
    free(container->service);
    free(container->image);
    free(container->compose_1_image);
    free(container->build_context);
    strv_done(&container->build_args);
    strv_done(&container->entrypoint);
    free(container->user);
    free(container->working_dir);
    strv_done(&container->options);
    for (size_t i = 0; i < container->mount_count; i++) {
        free(container->mounts[i].source);
        free(container->mounts[i].target);
    }
    free(container->mounts);
    free(container->artifacts);
    strv_done(&container->host_paths);
    *container = (Container){ 0 };
}
