#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Copies program to directory with its loader and libraries, so that it runs in any image, and adds
 * the words that run it where that directory is seen_as. */
int bundle_program(const char *program, const char *directory, const char *seen_as, Strv *words,
                   Error *error);
