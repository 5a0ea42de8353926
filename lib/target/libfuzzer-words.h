/* What the words of a command are, where libFuzzer may stand behind a launcher or within an interpreter. */
#pragma once

#include "base/strv.h"

typedef enum WordRole {
    WORD_OTHER,   /* no corpus: a flag, a program, or an option's value */
    WORD_PATH,    /* the engine takes it for a corpus, or for an input */
    WORD_UNKNOWN, /* a corpus if it is a directory; else, say, a script or the name of a target */
} WordRole;

/* libFuzzer reads no word after this one. */
#define LIBFUZZER_IGNORE_REST "-ignore_remaining_args=1"

WordRole libfuzzer_word_role(const Strv *command, size_t index);

/* cargo-fuzz passes on what follows "--", and then adds a corpus. */
bool libfuzzer_is_behind_cargo(const Strv *command);

/* Whether that word names a corpus. directory is where the command runs, or NULL if that is not on this host.
 */
bool libfuzzer_word_is_corpus(const Strv *command, size_t index, const char *directory);

/* The path of the first corpus, which is the one that libFuzzer writes to, or NULL. */
char *libfuzzer_own_corpus(const Strv *command, const char *directory);
