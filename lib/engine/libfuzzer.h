#pragma once

#include "engine/engine.h"

void libfuzzer_read_line(Signs *signs, const char *line);

/* libFuzzer reads no word after this one. */
#define LIBFUZZER_IGNORE_REST "-ignore_remaining_args=1"

WordRole libfuzzer_word_role(const Strv *command, size_t index);

/* cargo-fuzz passes on what follows "--", and then adds a corpus. */
bool libfuzzer_is_behind_cargo(const Strv *command);
