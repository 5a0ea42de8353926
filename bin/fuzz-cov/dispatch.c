/* The choice is a chain of comparisons that ends with the chosen name. So it consists of the blocks of a
 * routine that lead to that name, and of those that follow it up to the branch on that comparison. */
#include "dispatch.h"

/* Returns whether it has marked another block. */
static bool spread_backwards(const Flow *flow, const uint32_t *ran, uint32_t routine, bool *chooses) {
    bool grew = false;

    for (uint32_t i = flow->entries[routine + 1]; i-- > flow->entries[routine];)
        BLOCK_FOREACH_LINK (link, flow, &flow->blocks.items[i])
            if (link->kind == LINK_JUMP && ran[i] != NONE && chooses[link->to] && !chooses[i])
                grew = chooses[i] = true;
    return grew;
}

/* A sanitizer's check has an untaken side too, but that has no counter and leads nowhere. */
static bool has_untaken_side(const Flow *flow, const uint32_t *ran, const Block *block) {
    BLOCK_FOREACH_LINK (link, flow, block) {
        const Block *side = &flow->blocks.items[link->to];
        if (link->kind == LINK_JUMP && ran[link->to] == NONE &&
            (side->counted != COUNTED_NOT || side->first_link < side->end_link))
            return true;
    }
    return false;
}

static void spread_forwards(const Flow *flow, const uint32_t *ran, uint32_t start, bool *chooses) {
    LIST_OF(uint32_t) stack = { 0 };

    LIST_ADD(&stack, start);
    while (stack.count > 0) {
        const Block *block = &flow->blocks.items[stack.items[--stack.count]];
        if (has_untaken_side(flow, ran, block))
            continue;
        BLOCK_FOREACH_LINK (link, flow, block)
            if (link->kind == LINK_JUMP && ran[link->to] != NONE && !chooses[link->to] &&
                flow->blocks.items[link->to].counted == COUNTED_NOT) {
                chooses[link->to] = true;
                LIST_ADD(&stack, link->to);
            }
    }
    free(stack.items);
}

bool *dispatch_find(const Flow *flow, const uint32_t *ran) {
    bool *chooses = xcalloc(flow->blocks.count + 1, sizeof *chooses);

    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        if (ran[i] == NONE || !flow->blocks.items[i].names_target)
            continue;
        chooses[i] = true;
        while (spread_backwards(flow, ran, flow->blocks.items[i].routine, chooses))
            ;
    }
    for (uint32_t i = 0; i < flow->blocks.count; i++)
        if (ran[i] != NONE && flow->blocks.items[i].names_target)
            spread_forwards(flow, ran, i, chooses);
    return chooses;
}
