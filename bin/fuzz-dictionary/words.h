/* Finds, in a program, the words that its parsers may be looking for. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

/* Adds them sorted, each once. Fails for what is no ELF file. */
int words_of_program(const char *path, Strv *words, Error *error);
