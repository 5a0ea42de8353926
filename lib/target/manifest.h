/* As much of a Cargo.toml as cargo-fuzz needs. */
#pragma once

#include "base/strv.h"

/* Adds the name of each [[bin]] table. */
void manifest_binaries(const char *text, Strv *names);
