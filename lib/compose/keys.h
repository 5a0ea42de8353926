/* The keys that Compose knows, and what becomes of each. */
#pragma once

#include "yaml/node.h"

/* Fails unless document is a map of Compose's top-level keys. */
int compose_check_document(const Node *document, Error *error);

/* Adds the arguments of `docker create` for the keys of a canonical service that pass straight to Docker.
 * Warns of keys that are ignored though the fuzzer may need them, and fails on a key that Compose does not
 * know. */
int compose_read_options(const Node *service, const char *dir, Strv *options, Strv *warnings, Error *error);
