/* Running the base commit's fuzzer so that it finds its own libraries and files, and not the change's. */
#pragma once

#include "target/target.h"

/* Arguments for fuzz-exec. env is what the campaign adds to the target's variables. */
Strv baseline_arguments(const char *baseline, const Target *target, const Strv *env);
