/* A block without a counter has run if it lies on a path of such blocks that begins at a reached counter or
 * at the start of a routine that ran, and ends at a reached counter or a return. The compiler leaves a
 * counter out only where this holds. */
#include "ran.h"

typedef LIST_OF(uint32_t) BlockList;

/* A jump between two blocks that may have run. */
typedef struct Jump {
    uint32_t from;
    uint32_t next; /* another jump to the same block, or NONE */
} Jump;

typedef struct Search {
    const Flow *flow;
    uint32_t *before;    /* for each block that may have run, the edge that came before it */
    uint32_t *last_jump; /* to each block */
    LIST_OF(Jump) jumps;
    BlockList queue;
} Search;

static uint32_t *all_none(size_t count) {
    uint32_t *array = xcalloc(count + 1, sizeof *array);
    for (size_t i = 0; i < count; i++)
        array[i] = NONE;
    return array;
}

static void mark(Search *search, uint32_t *edges, uint32_t block, uint32_t edge) {
    if (edges[block] != NONE || edge == NONE)
        return;
    edges[block] = edge;
    LIST_ADD(&search->queue, block);
}

static void search_forwards(Search *search) {
    const Flow *flow = search->flow;

    for (uint32_t i = 0; i < flow->blocks.count; i++)
        mark(search, search->before, i, flow->blocks.items[i].reached_edge);
    /* A sanitizer's prologue may come before a routine's first counter. */
    LIST_FOREACH (block, &flow->blocks)
        if (flow->blocks.items[flow->entries[block->routine]].counted == COUNTED_NOT)
            mark(search, search->before, flow->entries[block->routine], block->reached_edge);

    for (size_t i = 0; i < search->queue.count; i++) {
        const uint32_t from = search->queue.items[i];
        BLOCK_FOREACH_LINK (link, flow, &flow->blocks.items[from]) {
            if (link->kind != LINK_JUMP)
                continue;
            LIST_ADD(&search->jumps, (Jump){ from, search->last_jump[link->to] });
            search->last_jump[link->to] = (uint32_t) search->jumps.count - 1;
            if (flow->blocks.items[link->to].counted == COUNTED_NOT)
                mark(search, search->before, link->to, search->before[from]);
        }
    }
    search->queue.count = 0;
}

static void search_backwards(Search *search, uint32_t *ran) {
    for (size_t i = 0; i < search->queue.count; i++) {
        const uint32_t to = search->queue.items[i];
        for (uint32_t jump = search->last_jump[to]; jump != NONE; jump = search->jumps.items[jump].next)
            mark(search, ran, search->jumps.items[jump].from, ran[to]);
    }
    search->queue.count = 0;
}

uint32_t *ran_find(const Flow *flow) {
    const size_t count = flow->blocks.count;
    Search search = { .flow = flow, .before = all_none(count), .last_jump = all_none(count) };
    uint32_t *ran = all_none(count);

    search_forwards(&search);
    /* A later counter is the better evidence: an earlier one may also lead elsewhere. */
    for (uint32_t i = 0; i < count; i++)
        mark(&search, ran, i, flow->blocks.items[i].reached_edge);
    search_backwards(&search, ran);
    for (uint32_t i = 0; i < count; i++)
        if (flow->blocks.items[i].returns)
            mark(&search, ran, i, search.before[i]);
    search_backwards(&search, ran);

    free(search.before);
    free(search.last_jump);
    free(search.jumps.items);
    free(search.queue.items);
    return ran;
}
