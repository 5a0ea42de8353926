/* YAML as a tree that remembers where each value was written.
 *
 * Nodes belong to a pool and end with it. A finished node is never changed, so trees share them. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

typedef enum NodeType {
    NODE_NULL,
    NODE_TEXT, /* any other scalar, as it was written */
    NODE_LIST,
    NODE_MAP,
} NodeType;

/* Compose's !reset and !override. */
typedef enum NodeTag {
    TAG_NONE,
    TAG_RESET,
    TAG_OVERRIDE,
} NodeTag;

typedef struct Node Node;

typedef struct Entry {
    const Node *key; /* a text; NULL in a list */
    const Node *value;
} Entry;

struct Node {
    NodeType type;
    NodeTag tag;
    const char *file;
    unsigned line;
    char *text; /* "" unless it is a text */
    bool plain; /* written without quotes, so that YAML may take it for a number */
    Entry *entries;
    size_t count;
    Node *older; /* private: links the nodes of a pool */
};

/* Start it as { 0 }. */
typedef struct NodePool {
    Node *newest;
    size_t size; /* a rough count of its bytes: the texts, and NODE_SIZE for each node or entry */
} NodePool;

enum {
    NODE_SIZE = 64
};

/* Visits each Entry of a list or a map. node may be NULL. */
#define NODE_FOREACH(entry, node)                                                                            \
    for (const Entry *entry##_end, *(entry) = node_entries(node, &entry##_end); (entry) != entry##_end;      \
         (entry)++)

static inline const Entry *node_entries(const Node *node, const Entry **ret_end) {
    const bool any = node && node->count > 0;
    *ret_end = any ? node->entries + node->count : NULL;
    return any ? node->entries : NULL;
}

/* Whether node is there, and is not null. */
static inline bool node_is_given(const Node *node) {
    return node && node->type != NODE_NULL;
}

/* A new node takes its file, line and tag from place. */
Node *node_new(NodePool *pool, NodeType type, const Node *place) __attribute__((returns_nonnull));
Node *node_new_text(NodePool *pool, const char *text, const Node *place) __attribute__((returns_nonnull));
void node_append(NodePool *pool, Node *node, const Node *key, const Node *value);

/* Replaces the value under key's text, or appends it. */
void node_set(NodePool *pool, Node *map, const Node *key, const Node *value);

/* The entry, or the value, under key. NULL if there is none or map is no map. */
const Entry *node_find(const Node *map, const char *key);
const Node *node_get(const Node *map, const char *key);

/* The text under key, or NULL if there is none or the value is no text. */
const char *node_get_text(const Node *map, const char *key);

/* "FILE:LINE", for the caller to free. */
char *node_place(const Node *node);

/* Leaves "FILE:LINE: message" in error, and yields -EINVAL. The arguments may point into error. */
void node_error_format(const Node *node, Error *error, const char *format, ...) PRINTF(3, 4);
#define node_error(node, error, ...) (node_error_format(node, error, __VA_ARGS__), -EINVAL)

/* Fails unless node is of that type. what names it in the message, which never quotes it. */
int node_expect(const Node *node, NodeType type, const char *what, Error *error);

/* Adds a text, or each of a list of texts. A node that is not given adds nothing. */
int node_texts(const Node *node, const char *what, Strv *texts, Error *error);

void node_pool_done(NodePool *pool);
