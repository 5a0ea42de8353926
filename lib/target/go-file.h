/* As much of a Go test file as it takes to find its fuzz functions without running go(1). */
#pragma once

#include "base/strv.h"

/* Adds the name of each func FuzzXxx(f *testing.F) in text. */
void go_file_functions(const char *text, Strv *names);

/* Whether a current Go would compile the file of that name and text on this host, given these tags. */
bool go_file_is_built(const char *name, const char *text, const Strv *tags);
