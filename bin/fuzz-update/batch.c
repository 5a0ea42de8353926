/* The variants of a target are updated together. All their checkouts are pulled before any is built, so that
 * they come from one commit. Their new builds are held back until the last is done, since a variant that is
 * ahead of the others would put those out of date. */
#include "base/text.h"
#include "budget/building.h"
#include "update.h"

static bool share_checkout(const SourceWork *a, const SourceWork *b) {
    return streq(a->checkout ?: a->folder, b->checkout ?: b->folder);
}

static bool share_target(const SourceWork *a, const SourceWork *b) {
    CLEANUP(target_list_done) TargetList ours = source_targets(a), theirs = source_targets(b);

    LIST_FOREACH (one, &ours)
        LIST_FOREACH (other, &theirs)
            if (streq(one->name, other->name))
                return true;
    return false;
}

static void batch_add(Batch *batch, SourceWork *work) {
    batch->items = xreallocarray(batch->items, batch->count + 1, sizeof(SourceWork *));
    batch->items[batch->count++] = work;
    work->is_in_batch = true;
}

Batch batch_gather(WorkList *works, SourceWork *first) {
    Batch batch = { 0 };

    batch_add(&batch, first);
    if (!first->source->variant)
        return batch;
    /* Only to learn the checkouts. batch_run() examines them again, and reports a failure. */
    LIST_FOREACH (work, works)
        if (work->source->variant && (work == first || !work->is_in_batch))
            (void) folder_examine(work);
    for (size_t i = 0; i < batch.count; i++)
        LIST_FOREACH (work, works)
            if (work->source->variant && !work->is_in_batch &&
                (share_checkout(work, batch.items[i]) || share_target(work, batch.items[i])))
                batch_add(&batch, work);
    return batch;
}

void batch_done(Batch *batch) {
    free(batch->items);
}

static bool is_pulled_already(const Batch *batch, size_t index) {
    const SourceWork *work = batch->items[index];

    for (size_t i = 0; i < index; i++) {
        const SourceWork *earlier = batch->items[i];
        if (!earlier->has_failed && share_checkout(earlier, work) &&
            strv_equal(&earlier->source->update, &work->source->update))
            return true;
    }
    return false;
}

static int follow_upstream(SourceWork *work) {
    if (work->dirty)
        return error_set(&work->error, -EBUSY,
                         "%s has changes that are not committed, so it was not updated; commit or stash them",
                         work->folder);
    return step_run(work, work->folder, &work->source->update, false);
}

/* No variant is built from a checkout that could not be updated. */
static void fail_checkout(const Batch *batch, SourceWork *failed) {
    source_fail(failed);
    for (size_t i = 0; i < batch->count; i++) {
        SourceWork *work = batch->items[i];
        if (work->has_failed || !share_checkout(work, failed))
            continue;
        work->error = failed->error;
        buffer_clear(&work->log);
        buffer_append(&work->log, buffer_text(&failed->log), failed->log.size);
        source_fail(work);
    }
}

static void examine_all(const Batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        if (!batch->items[i]->has_failed && folder_examine(batch->items[i]) < 0)
            source_fail(batch->items[i]);
}

static void pull_all(const Batch *batch) {
    bool has_pulled = false;

    for (size_t i = 0; i < batch->count; i++) {
        SourceWork *work = batch->items[i];
        if (work->has_failed || work->source->update.count == 0 || is_pulled_already(batch, i))
            continue;
        has_pulled = true;
        if (follow_upstream(work) < 0)
            fail_checkout(batch, work);
    }
    if (has_pulled)
        examine_all(batch);
}

/* A command may build more targets than were asked for. Their other variants have to follow. */
static void catch_up(Update *update, const Batch *batch) {
    for (bool has_built = true; has_built;) {
        has_built = false;
        for (size_t i = 0; i < batch->count && !update->stopped; i++) {
            has_built |= !batch->items[i]->has_failed && source_catch_up(batch->items[i]);
            building_release(update->config.state, &update->claim);
        }
    }
}

void batch_run(Update *update, const Batch *batch) {
    examine_all(batch);
    for (size_t i = 0; i < batch->count; i++)
        if (!batch->items[i]->has_failed)
            source_keep_existing(batch->items[i]);
    if (!update->missing)
        pull_all(batch);

    for (size_t i = 0; i < batch->count && !update->stopped; i++) {
        if (!batch->items[i]->has_failed && batch->items[i]->is_wanted)
            source_build(batch->items[i]);
        building_release(update->config.state, &update->claim);
    }
    if (!update->missing && update->held.count > 0)
        catch_up(update, batch);
    switch_release(update);
}
