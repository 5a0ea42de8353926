/* Compose lets most things be written in several ways. These functions expand variables and bring
 * each to one form, which no longer depends on the file that it came from. */
#pragma once

#include "yaml/node.h"

/* The most memory that a project's files, expanded values and merged services may take. */
enum {
    COMPOSE_SIZE_MAX = 32 * 1024 * 1024
};

/* What is needed to interpret the values of one file. */
typedef struct FileContext {
    NodePool *pool;
    const char *dir; /* where its relative paths start */
    const Strv *variables;
    Strv *warnings;
} FileContext;

/* Fails, at place, once the pool holds more than COMPOSE_SIZE_MAX. */
int compose_check_size(const NodePool *pool, const Node *place, Error *error);

/* node with every value expanded, and null for whatever is tagged !reset. NULL gives NULL. */
int canonical_expand(const FileContext *context, const Node *node, const Node **ret_node, Error *error);

/* Expands the value of one of a service's keys, and makes of
 *
 *   environment, sysctls   a map of texts and nulls
 *   build                  a map, whose args is such a map too
 *   env_file               a list of maps, each with an absolute path
 *   volumes                a map from the path in the container to the long form, with a type, and
 *                          with an absolute source for a bind
 *   extends                a map, with a service and perhaps an absolute file
 *   extra_hosts            a list of HOST:ADDRESS
 *   dns, dns_search, tmpfs a list */
int canonical_value(const FileContext *context, const Entry *entry, const Node **ret_value, Error *error);

/* Reads the switch under key, if map gives it. */
int compose_switch(const Node *map, const char *key, bool *value, Error *error);
