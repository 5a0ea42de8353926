#pragma once

#include "engine/engine.h"

void libfuzzer_read_line(Signs *signs, const char *line);

/* libFuzzer reads no word after this one. */
#define LIBFUZZER_IGNORE_REST "-ignore_remaining_args=1"

typedef enum WordRole {
    WORD_OTHER,   /* no corpus: a flag, a program, or an option's value */
    WORD_PATH,    /* libFuzzer takes it for a corpus, or for an input */
    WORD_UNKNOWN, /* a corpus if it is a directory; else, say, a script or the name of a target */
} WordRole;

WordRole libfuzzer_word_role(const Strv *command, size_t index);

/* cargo-fuzz passes on what follows "--", and then adds a corpus. */
bool libfuzzer_is_behind_cargo(const Strv *command);
