#include "compose/merge.h"

#include "base/text.h"

static bool list_holds(const Node *list, const Node *item) {
    NODE_FOREACH (entry, list)
        if (item->type == NODE_TEXT && streq(entry->value->text, item->text))
            return true;
    return false;
}

/* Maps in which a later entry takes the place of an earlier one, even if it is null. */
static const char *const flat_maps[] = { "args", "environment", "sysctls", "ulimits", "volumes" };

/* key is the one under which both stand. */
static const Node *merge(NodePool *pool, const char *key, const Node *base, const Node *over) {
    if (!base || !over)
        return base ?: over;
    if (over->tag != TAG_NONE || streq(key, "command") || streq(key, "entrypoint"))
        return over;
    if (over->type == NODE_NULL)
        return base;
    if (over->type != base->type || over->type == NODE_TEXT)
        return over;

    const bool flat = name_lookup(flat_maps, ARRAY_SIZE(flat_maps), key) >= 0;
    Node *merged = node_new(pool, over->type, over);
    NODE_FOREACH (entry, base)
        node_append(pool, merged, entry->key, entry->value);
    NODE_FOREACH (entry, over) {
        const Node *value = entry->value;
        if (entry->key && !flat)
            value = merge(pool, entry->key->text, node_get(base, entry->key->text), value);
        if (entry->key)
            node_set(pool, merged, entry->key, value);
        else if (!list_holds(base, value))
            node_append(pool, merged, NULL, value);
    }
    return merged;
}

const Node *compose_merge(NodePool *pool, const Node *base, const Node *over) {
    return merge(pool, "", base, over);
}
