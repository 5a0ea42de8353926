/* Names that git is given. */
#pragma once

#include <stdbool.h>

/* Ends "write ..." in a message. */
#define REF_FORM "a branch, a tag or a commit, of up to 256 bytes and not starting with - or +"

/* Whether git can only read text as a single ref, and not as an option, a pattern, a refspec or an
 * expression. */
bool ref_is_valid(const char *text);

bool commit_is_valid(const char *text);

/* A copy that may be published: without the user and the password of a URL. */
char *repository_public(const char *repository);
