/* When an engine's own report is enough. A lane earns trust from replays, for one build, and loses it as soon
 * as two of them lead to different examples. */
#include "base/text.h"
#include "triaged.h"

enum {
    /* The engine's report may have another signature than the replay's, as when it has no symbols or its
     * message was lost. It then takes this many replays that agree. */
    AGREEMENTS_NEEDED = 3,
    CHECK_FACTOR = 4, /* the 4th, 16th, 64th... hit is replayed */
    /* Either of a printed pair may be the one that is wrong, so the report says less than a stack does. */
    MISMATCH_CHECK_FACTOR = 2,
};

bool lane_is_trusted(const Lane *lane) {
    return !lane->mixed && lane->agreements >= AGREEMENTS_NEEDED;
}

bool lane_is_learning(const Lane *lane) {
    return lane->signature && !lane->mixed && !lane_is_trusted(lane) && lane->replays < AGREEMENTS_NEEDED;
}

/* The crash whose replay earned the trust counts as the first hit. */
bool lane_wants_check(Lane *lane, bool is_mismatch) {
    const int64_t hit = ++lane->hits + 1;
    int64_t checked = 1;

    while (checked < hit)
        checked *= is_mismatch ? MISMATCH_CHECK_FACTOR : CHECK_FACTOR;
    return checked == hit;
}

void lane_forget(Lane *lane) {
    str_replace(&lane->stamp, NULL);
    lane->example_id = ABSENT;
    lane->replays = lane->agreements = lane->hits = 0;
    lane->mixed = false;
}

void lane_learn(Lane *lane, const Finding *finding, const char *stamp, int64_t example_id) {
    if (lane->stamp && !streq(lane->stamp, stamp))
        lane_forget(lane);
    lane->replays++;
    if (!lane->signature || example_id == ABSENT)
        return;

    /* Results that the engine did not print can differ between crashes whose reports are the same. */
    lane->mixed |= !streq(lane->shape, finding->signature.printed_shape ?: "");
    lane->mixed |= lane->example_id != ABSENT && lane->example_id != example_id;
    /* An engine's timeout has one sample of the stack, and so never has the signature of a replay's. */
    const bool is_as_expected =
        streq(lane->signature, finding->signature.printed_id) ||
        (streq(lane->kind, kind_name(KIND_TIMEOUT)) && finding->signature.kind == KIND_TIMEOUT);
    /* Many faults can damage memory so that the program dies at one place later on. Only a sanitised variant
     * tells them apart. */
    lane->mixed |= finding->comparison.is_indirect && !is_as_expected;
    lane->mixed |= finding->variant && finding->signature.nature == NATURE_DAMAGE;
    lane->agreements += is_as_expected ? AGREEMENTS_NEEDED : 1;
    lane->example_id = example_id;
    /* Replays are timed by the wall clock, so the quickest is the best estimate: it waited least for a
     * core. */
    lane->cost = lane->cost > 0 ? MIN(lane->cost, finding->cost) : finding->cost;
    str_replace(&lane->stamp, xstrdup(stamp));
}
