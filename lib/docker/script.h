/* Reads and edits the shell script in a container's command, such as: sh -c 'mkdir crash; exec fuzzer ...'.
 *
 * The engine's command is the one that has flag, which is the engine's flag for its artifacts. No shell is
 * run, so a word that only a shell could expand stays unknown. Only our copy of the script is changed. */
#pragma once

#include "base/strv.h"

/* Whether the command gives a script to a shell. */
bool script_is_in(const Strv *command);

/* The word at text, with the variables of env put in. NULL if it is unknown. The caller frees it. */
char *script_expand_word(const char *text, const Strv *env);

/* Adds the words of the engine's command. An unknown one is empty. */
void script_engine_words(const char *script, const char *flag, const Strv *env, Strv *words);

/* The same for only those from its program up to the flag, or up to the first that is no plain word. */
void script_leading_words(const char *script, const char *flag, const Strv *env, Strv *words);

/* Overwrites with blanks each of those count words for which erase is set. */
void script_erase_words(char *script, const char *flag, const bool *erase, size_t count);

/* Has tool, whose words need no quotes, run the engine's command. Returns false if there is no script. */
bool script_put_tool(Strv *command, const char *flag, const Strv *tool);

/* Adds command to argv. A script is made to send its standard output to its standard error. */
void script_add_with_one_stream(Strv *argv, const Strv *command);
