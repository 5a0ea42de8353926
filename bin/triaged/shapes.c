/* Two faults of one module have the same signature, but may differ in shape: the way in which the results
 * differ. A bug stands for the fault of its first example. So when that example is fixed, each other shape
 * that still fails becomes another bug. */
#include "base/text.h"
#include "job.h"

/* A tie counts as another shape: it too was put in the bug on the guess that it is the same fault. */
static bool is_other_shape(const Triage *triage, const Example *other, const Example *example) {
    if (other->id == example->id || other->bug_id != example->bug_id)
        return false;
    CLEANUP(signature_done) Signature signature = triage_sign(triage, other->target, other->report, false);
    return streq(other->signature, example->signature) || signature_is_tie(&signature);
}

/* The later shapes of an example, if it is the first that is open. */
static int list_later_shapes(const Triage *triage, const Example *example, ExampleList *shapes) {
    CLEANUP(example_list_done) ExampleList all = { 0 };
    const int r =
        example->suspects ? example_list_with_suspects(triage->daemon.db, example->target, &all) : 0;

    shapes->items = xcalloc(all.count + 1, sizeof *shapes->items);
    LIST_FOREACH (other, &all) {
        if (!is_other_shape(triage, other, example))
            continue;
        if (other->id < example->id)
            break;
        shapes->items[shapes->count++] = *other;
        *other = (Example){ 0 };
    }
    return r;
}

int shapes_recheck(JobContext *job, const Example *example) {
    CLEANUP(example_list_done) ExampleList shapes = { 0 };
    int r = list_later_shapes(job->triage, example, &shapes);
    LIST_FOREACH (shape, &shapes)
        r = r ?: job_recheck(job, shape->id);
    return r;
}

int shapes_split_off(const Triage *triage, const Example *example) {
    CLEANUP(example_list_done) ExampleList shapes = { 0 };
    int r = list_later_shapes(triage, example, &shapes);
    LIST_FOREACH (shape, &shapes)
        if (r == 0 && !shape->silent_modules)
            r = example_leave_bug(triage, shape);
    return r;
}

int shapes_split_off_late(const Triage *triage, const Example *example) {
    CLEANUP(example_list_done) ExampleList all = { 0 };

    const int r = example_list(triage->daemon.db, example->bug_id, &all);
    LIST_FOREACH (first, &all)
        if (streq(first->signature, example->signature))
            return first->passes ? example_leave_bug(triage, example) : 0;
    return r;
}
