/* From YAML text to nodes, within limits. */
#pragma once

#include "yaml/node.h"

/* What a web page makes of a space. It looks the same, and YAML takes it for a letter. */
#define NO_BREAK_SPACE "\xc2\xa0"

/* Depth and size count an alias as all that it stands for, so they bound any walk of the tree. */
enum {
    YAML_DEPTH_MAX = 32,
    YAML_ENTRIES_MAX = 2048,             /* of one list or map; also anchors, and documents */
    YAML_EXPANDED_MAX = 8 * 1024 * 1024, /* NODE_SIZE for each node, and its text */
};

/* Reads UTF-8 text that came from file, and yields the list of its documents, without empty ones.
 * Aliases and "<<" are resolved, and no map has a key twice. */
int node_parse(NodePool *pool, const char *text, const char *file, const Node **ret_documents, Error *error);
