#include "target/build.h"

#include <stdlib.h>

void build_done(Build *build) {
    free(build->name);
    free(build->digest);
    free(build->stamp);
    free(build->modules);
    free(build->build_args);
    free(build->revision);
    *build = (Build){ 0 };
}
