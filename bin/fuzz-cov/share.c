/* To count all that lies behind each entrance would take quadratic time, and would count a common helper for
 * each of a thousand error paths. So an entrance gets the blocks to which it alone leads. Then, in the order
 * of those sizes, each gets the shared blocks that it leads to and that are still free. */
#include "share.h"

/* In place of the index of an entrance. */
#define MANY (NONE - 1)

typedef struct Sharing {
    const Flow *flow;
    bool *taken;
    bool whole_routines;
    uint32_t *leads; /* for each block, the entrance that leads to it, MANY or NONE */
    LIST_OF(uint32_t) stack;
} Sharing;

typedef void (*Visit)(Sharing *sharing, uint32_t from, uint32_t to);

static void visit_next_blocks(Sharing *sharing, uint32_t from, Visit visit) {
    const Flow *flow = sharing->flow;
    const Block *block = &flow->blocks.items[from];

    BLOCK_FOREACH_LINK (link, flow, block)
        if (!sharing->taken[link->to])
            visit(sharing, from, link->to);
    if (sharing->whole_routines && from + 1 < flow->entries[block->routine + 1] && !sharing->taken[from + 1])
        visit(sharing, from, from + 1);
}

/* A block changes at most twice, so this takes linear time. */
static void pass_on_entrance(Sharing *sharing, uint32_t from, uint32_t to) {
    uint32_t *leads = sharing->leads;
    if (leads[to] == leads[from] || leads[to] == MANY)
        return;
    leads[to] = leads[to] == NONE ? leads[from] : MANY;
    LIST_ADD(&sharing->stack, to);
}

static void take(Sharing *sharing, uint32_t from, uint32_t to) {
    (void) from;
    sharing->taken[to] = true;
    LIST_ADD(&sharing->stack, to);
}

static void count_own_edges(Sharing *sharing, EntranceList *entrances) {
    const Flow *flow = sharing->flow;

    for (size_t i = 0; i < flow->blocks.count; i++)
        sharing->leads[i] = NONE;
    LIST_FOREACH (entrance, entrances)
        if (sharing->taken[entrance->block])
            entrance->block = NONE;
        else {
            sharing->leads[entrance->block] = (uint32_t) (entrance - entrances->items);
            take(sharing, NONE, entrance->block);
        }
    while (sharing->stack.count > 0)
        visit_next_blocks(sharing, sharing->stack.items[--sharing->stack.count], pass_on_entrance);
    for (size_t i = 0; i < flow->blocks.count; i++)
        if (sharing->leads[i] < MANY)
            entrances->items[sharing->leads[i]].region.edges += flow->blocks.items[i].unreached;
}

static void take_region(Sharing *sharing, Entrance *entrance) {
    Region *region = &entrance->region;

    LIST_ADD(&sharing->stack, entrance->block);
    while (sharing->stack.count > 0) {
        const uint32_t index = sharing->stack.items[--sharing->stack.count];
        const Block *block = &sharing->flow->blocks.items[index];
        region->shared_edges += sharing->leads[index] == MANY ? block->unreached : 0;
        region->indirect_calls += block->indirect_calls;
        visit_next_blocks(sharing, index, take);
    }
    region->edges += region->shared_edges;
}

static int larger_first(const void *a, const void *b) {
    const Entrance *left = a, *right = b;
    return COMPARE(right->region.edges, left->region.edges) ?: COMPARE(left->block, right->block);
}

void share_out(const Flow *flow, bool *taken, EntranceList *entrances, bool whole_routines) {
    AUTO_FREE uint32_t *leads = xcalloc(flow->blocks.count + 1, sizeof *leads);
    Sharing sharing = { .flow = flow, .whole_routines = whole_routines, .leads = leads };

    sharing.taken = taken;
    count_own_edges(&sharing, entrances);
    LIST_SORT(entrances, larger_first);
    LIST_FOREACH (entrance, entrances)
        if (entrance->block != NONE)
            take_region(&sharing, entrance);
    free(sharing.stack.items);
}
