#include "yaml/node.h"

#include "base/text.h"

static Node *node_add(NodePool *pool, NodeType type, const char *text, const Node *place) {
    Node *node = xcalloc(1, sizeof *node);
    *node = (Node){
        .type = type,
        .tag = place->tag,
        .file = place->file,
        .line = place->line,
        .text = xstrdup(text),
        .older = pool->newest,
    };
    pool->newest = node;
    pool->size += NODE_SIZE + strlen(text);
    return node;
}

Node *node_new(NodePool *pool, NodeType type, const Node *place) {
    return node_add(pool, type, "", place);
}

Node *node_new_text(NodePool *pool, const char *text, const Node *place) {
    return node_add(pool, NODE_TEXT, text, place);
}

void node_append(NodePool *pool, Node *node, const Node *key, const Node *value) {
    node->entries = xreallocarray(node->entries, node->count + 1, sizeof(Entry));
    node->entries[node->count++] = (Entry){ key, value };
    pool->size += NODE_SIZE;
}

static Entry *entry_find(const Node *map, const char *key) {
    for (size_t i = 0; map && map->type == NODE_MAP && i < map->count; i++)
        if (streq(map->entries[i].key->text, key))
            return &map->entries[i];
    return NULL;
}

void node_set(NodePool *pool, Node *map, const Node *key, const Node *value) {
    Entry *entry = entry_find(map, key->text);
    if (entry)
        *entry = (Entry){ key, value };
    else
        node_append(pool, map, key, value);
}

const Entry *node_find(const Node *map, const char *key) {
    return entry_find(map, key);
}

const Node *node_get(const Node *map, const char *key) {
    const Entry *entry = entry_find(map, key);
    return entry ? entry->value : NULL;
}

const char *node_get_text(const Node *map, const char *key) {
    const Node *value = node_get(map, key);
    return value && value->type == NODE_TEXT ? value->text : NULL;
}

char *node_place(const Node *node) {
    return xasprintf("%s:%u", node->file, node->line);
}

void node_error_format(const Node *node, Error *error, const char *format, ...) {
    va_list ap;
    va_start(ap, format);
    AUTO_FREE char *message = xvasprintf(format, ap);
    va_end(ap);
    error_format(error, -EINVAL, "%s:%u: %s", node->file, node->line, message);
}

int node_expect(const Node *node, NodeType type, const char *what, Error *error) {
    static const char *const names[] = {
        [NODE_NULL] = "empty", [NODE_TEXT] = "one value", [NODE_LIST] = "a list", [NODE_MAP] = "a map"
    };
    static const char *const remedies[] = {
        [NODE_NULL] = "remove it",
        [NODE_TEXT] = "put it in quotes if it holds ': ' or brackets",
        [NODE_LIST] = "write it like [a, b], or start each item with '- '",
        [NODE_MAP] = "write each entry like 'key: value'",
    };

    if (node->type == type)
        return 0;
    if (node->type == NODE_NULL)
        return node_error(node, error, "%s is empty; give it %s, or remove it", what, names[type]);
    return node_error(node, error, "%s must be %s, not %s; %s", what, names[type], names[node->type],
                      remedies[type]);
}

static int add_text(const Node *node, const char *what, Strv *texts, Error *error) {
    const int r = node_expect(node, NODE_TEXT, what, error);
    if (r == 0)
        strv_add(texts, node->text);
    return r;
}

int node_texts(const Node *node, const char *what, Strv *texts, Error *error) {
    if (!node_is_given(node))
        return 0;
    if (node->type == NODE_TEXT)
        return add_text(node, what, texts, error);

    AUTO_FREE char *item = xasprintf("an item of %s", what);
    int r = node_expect(node, NODE_LIST, what, error);
    for (size_t i = 0; r == 0 && i < node->count; i++)
        r = add_text(node->entries[i].value, item, texts, error);
    return r;
}

void node_pool_done(NodePool *pool) {
    while (pool->newest) {
        Node *node = pool->newest;
        pool->newest = node->older;
        free(node->text);
        free(node->entries);
        free(node);
    }
    pool->size = 0;
}
