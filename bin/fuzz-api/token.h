/* The secret that lets a client change things, and read logs and inputs. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "digest/digest.h"

/* In the state directory, which no target sees. */
#define TOKEN_FILE "api-token"

/* Only its digest is kept, so that a comparison gives away not even its length. */
typedef struct Token {
    uint8_t digest[SHA256_DIGEST_LENGTH];
} Token;

/* -ENOENT if there is no such file. */
int token_read(const char *path, Token *ret_token, Error *error);

/* Writes a random one, whole or not at all. One that another process has made meanwhile stays. */
int token_make(const char *path, mode_t mode, Error *error);

/* In constant time. */
bool token_matches(const Token *token, const char *text);
