/* Each returns the exit status. */
#pragma once

#include "options.h"

int verb_signature(const Options *options);
int verb_replay(const Options *options);
int verb_minimise(const Options *options);
int verb_modules(const Options *options);
