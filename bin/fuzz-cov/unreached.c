#include "unreached.h"

#include "base/file.h"
#include "dispatch.h"
#include "ran.h"
#include "share.h"

enum {
    PC_FLAG_ENTRY = 1, /* in the PC table, of a function's first edge */
};

typedef struct Analysis {
    Unreached *unreached;
    Program program;
    Flow flow;
    uint32_t *ran;
    bool *taken;
    EntranceList entrances; /* gathered for the next call of settle() */
} Analysis;

static const Routine *routine_of(const Analysis *analysis, uint32_t block) {
    return &analysis->program.routines.items[analysis->flow.blocks.items[block].routine];
}

static void enter_at(Analysis *analysis, uint32_t block) {
    const Routine *routine = routine_of(analysis, block);
    if (!analysis->taken[block])
        LIST_ADD(
            &analysis->entrances,
            (Entrance){ block, { .module = routine->module, .place = { { routine->function->address } } } });
}

static void settle(Analysis *analysis, Reason reason) {
    share_out(&analysis->flow, analysis->taken, &analysis->entrances, reason != REASON_BLOCKED);
    LIST_FOREACH (entrance, &analysis->entrances) {
        analysis->unreached->edges[reason] += entrance->region.edges;
        if (entrance->region.edges > 0)
            LIST_ADD(&analysis->unreached->regions[reason], entrance->region);
    }
    analysis->entrances.count = 0;
}

static const Link *jump_between(const Flow *flow, uint32_t from, uint32_t to) {
    BLOCK_FOREACH_LINK (link, flow, &flow->blocks.items[from])
        if (link->kind == LINK_JUMP && link->to == to)
            return link;
    return NULL;
}

/* The branch, the comparison before it, and the same for the blocks that fall into this one. A switch, for
 * one, checks its range and then jumps. */
static Place place_before(const Flow *flow, uint32_t block, const Link *link) {
    Place place = { 0 };

    for (size_t i = 0; link && i < PLACE_TRIES; i += 2, block--) {
        place.addresses[i] = link->address;
        place.addresses[i + 1] = link->address - 1;
        link = block > 0 ? jump_between(flow, block - 1, block) : NULL;
    }
    return place;
}

/* The start of the block, and its calls and jumps; and then those of the unreached blocks that follow. */
static Place place_behind(const Analysis *analysis, const Link *entrance) {
    Place place = { 0 };
    size_t count = 0;

    for (const Link *next = entrance; next && next->kind == LINK_JUMP && count < PLACE_TRIES;) {
        const Block *block = &analysis->flow.blocks.items[next->to];
        place.addresses[count++] = block->address;
        next = NULL;
        BLOCK_FOREACH_LINK (link, &analysis->flow, block) {
            if (count < PLACE_TRIES && link->address != place.addresses[count - 1])
                place.addresses[count++] = link->address;
            if (link->kind == LINK_JUMP && !analysis->taken[link->to])
                next = link;
        }
    }
    return place;
}

static void find_blockers(Analysis *analysis) {
    const Flow *flow = &analysis->flow;
    AUTO_FREE bool *chooses_target = dispatch_find(flow, analysis->ran);

    for (uint32_t i = 0; i < flow->blocks.count; i++) {
        /* No input decides when AFL++'s loop ends, and nothing is counted after that. */
        if (analysis->ran[i] == NONE || flow->blocks.items[i].asks_for_input)
            continue;
        const uint32_t module = routine_of(analysis, i)->module;
        const uint64_t input = analysis->program.modules.items[module].results->first[analysis->ran[i]];
        analysis->unreached->indirect_calls += flow->blocks.items[i].indirect_calls;
        BLOCK_FOREACH_LINK (link, flow, &flow->blocks.items[i])
            if (link->kind != LINK_POINTER && !analysis->taken[link->to] && !chooses_target[i])
                LIST_ADD(&analysis->entrances, (Entrance){ link->to,
                                                           { .module = module,
                                                             .place = place_before(flow, i, link),
                                                             .next = place_behind(analysis, link),
                                                             .input = input } });
    }
    settle(analysis, REASON_BLOCKED);
}

static void find_startup(Analysis *analysis) {
    const Flow *flow = &analysis->flow;

    for (uint32_t i = 0; i < analysis->program.routines.count; i++)
        if (analysis->program.routines.items[i].starts_up)
            enter_at(analysis, flow->entries[i]);
    LIST_FOREACH (block, &flow->blocks)
        if (block->counted == COUNTED_AT_START || block->asks_for_input)
            BLOCK_FOREACH_LINK (link, flow, block)
                if (link->kind != LINK_POINTER)
                    enter_at(analysis, link->to);
    settle(analysis, REASON_STARTUP);
}

/* No jump leads to the code that catches an exception, or that cleans up after one. The other targets of
 * the binary are left over in the same way. */
static void find_handlers(Analysis *analysis) {
    for (uint32_t i = 0; i < analysis->flow.blocks.count; i++)
        if (analysis->taken[analysis->flow.entries[analysis->flow.blocks.items[i].routine]])
            enter_at(analysis, i);
    settle(analysis, REASON_OTHER);
}

static void find_indirect(Analysis *analysis) {
    const Flow *flow = &analysis->flow;

    for (uint32_t i = 0; i < analysis->program.routines.count; i++)
        if (analysis->program.routines.items[i].pointed_to)
            enter_at(analysis, flow->entries[i]);
    for (uint32_t i = 0; i < flow->blocks.count; i++)
        BLOCK_FOREACH_LINK (link, flow, &flow->blocks.items[i])
            if (link->kind == LINK_POINTER && analysis->taken[i])
                enter_at(analysis, link->to);
    settle(analysis, REASON_INDIRECT);
}

/* A new harness would begin with the routines that nothing calls. Those that only call each other are left.
 */
static void find_uncalled(Analysis *analysis) {
    const Flow *flow = &analysis->flow;
    const size_t count = analysis->program.routines.count;
    AUTO_FREE bool *called = xcalloc(count + 1, sizeof *called);

    LIST_FOREACH (block, &flow->blocks)
        BLOCK_FOREACH_LINK (link, flow, block)
            called[flow->blocks.items[link->to].routine] |=
                flow->blocks.items[link->to].routine != block->routine;
    for (uint32_t i = 0; i < count; i++)
        if (!called[i])
            enter_at(analysis, flow->entries[i]);
    settle(analysis, REASON_UNCALLED);
    for (uint32_t i = 0; i < count; i++)
        enter_at(analysis, flow->entries[i]);
    settle(analysis, REASON_UNCALLED);
}

static void analyse(Analysis *analysis, const Results *results) {
    int64_t *edges = analysis->unreached->edges, left = 0;

    flow_build(&analysis->flow, &analysis->program, results->target);
    analysis->ran = ran_find(&analysis->flow);
    analysis->taken = xcalloc(analysis->flow.blocks.count + 1, sizeof *analysis->taken);
    for (size_t i = 0; i < analysis->flow.blocks.count; i++)
        analysis->taken[i] =
            analysis->ran[i] != NONE || analysis->flow.blocks.items[i].counted == COUNTED_AT_START;

    /* An edge with several reasons gets the first. */
    find_blockers(analysis);
    find_startup(analysis);
    find_handlers(analysis);
    find_indirect(analysis);
    find_uncalled(analysis);

    for (const Module *module = results->modules; module < results->modules + results->count; module++)
        for (size_t i = 0; i < module->edges; i++) {
            left += !module->total[i];
            edges[REASON_STARTUP] += !module->total[i] && module->first[i] == RAN_AT_START;
        }
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        left -= edges[reason];
    edges[REASON_OTHER] += left;
}

/* Without the instructions, the PC table still tells which edges are of one function. */
static void list_partly_reached(RegionList *blockers, const Results *results, uint32_t index) {
    const Module *module = &results->modules[index];
    AUTO_FREE EdgePlace *places = results_places(results, module);

    for (size_t first = 0, end = 0; places && first < module->edges; first = end) {
        Region region = {
            .module = index, .input = module->first[first], .shared_edges = ABSENT, .indirect_calls = ABSENT
        };
        for (end = first + 1; end < module->edges && !(places[end].flags & PC_FLAG_ENTRY); end++)
            if (!module->total[end] && places[end].address) {
                region.place.addresses[0] = region.place.addresses[0] ?: places[end].address;
                region.edges++;
            }
        if (module->total[first] && region.edges > 0)
            LIST_ADD(blockers, region);
    }
}

static int larger_first(const void *a, const void *b) {
    const Region *left = a, *right = b;
    return COMPARE(right->edges, left->edges) ?: COMPARE(left->module, right->module)
           ?: COMPARE(left->place.addresses[0], right->place.addresses[0]) ?: COMPARE(left->next.addresses[0], right->next.addresses[0]);
}

static void forget_counts(Unreached *unreached) {
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        unreached->edges[reason] = ABSENT;
    unreached->indirect_calls = ABSENT;
}

void unreached_find(Unreached *unreached, const Results *results, Strv *notes) {
    Analysis analysis = { .unreached = unreached };
    size_t reached = 0;
    Error error;

    *unreached = (Unreached){ 0 };
    for (size_t i = 0; i < results->count; i++)
        reached += module_reached(&results->modules[i]);
    if (reached == 0) {
        strv_add(notes, "no input has reached any edge, so nothing is known of blockers");
        forget_counts(unreached);
    } else if (program_load(&analysis.program, results, &error) < 0) {
        strv_addf(
            notes,
            "%s; so no call is followed, and a blocker is only a function that ran, with its own unreached edges",
            error.message);
        forget_counts(unreached);
        for (uint32_t i = 0; i < results->count; i++)
            list_partly_reached(&unreached->regions[REASON_BLOCKED], results, i);
    } else
        analyse(&analysis, results);
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        LIST_SORT(&unreached->regions[reason], larger_first);

    free(analysis.entrances.items);
    free(analysis.taken);
    free(analysis.ran);
    flow_done(&analysis.flow);
    program_done(&analysis.program);
}

void unreached_done(Unreached *unreached) {
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        free(unreached->regions[reason].items);
}
