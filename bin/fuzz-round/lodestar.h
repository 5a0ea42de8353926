/* Between our rounds and the data.json of Lodestar's fuzzer. The errors name no file. */
#pragma once

#include "round/rounds.h"

/* Whether document is that file's first form: a flat array of rows that belong to no round. */
bool lodestar_is_legacy(const json_t *document);

/* Yields a list of rounds that pass rounds_check(), from schema 1 or 2. */
int lodestar_import(const json_t *document, json_t **ret_rounds, Error *error);

/* Yields schema 2, with the first three of rounds. Fails for what that schema cannot hold. */
int lodestar_export(const json_t *rounds, json_t **ret_document, Error *error);
