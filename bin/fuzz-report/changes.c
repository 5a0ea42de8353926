#include <math.h>

#include "compare.h"
#include "html.h"
#include "sections.h"

typedef enum Topic {
    TOPIC_NEW,
    TOPIC_RETITLED,
    TOPIC_STILL,
    TOPIC_GONE,
    TOPIC_MOVED,
    TOPIC_ADDED,
    TOPIC_REMOVED,
    TOPIC_ENGINE,
    TOPIC_VARIANTS,
    TOPIC_DURATION,
    TOPIC_MAP,
    TOPIC_COUNT,
} Topic;

static const struct {
    const char *heading, *style, *note;
} topics[TOPIC_COUNT] = {
    [TOPIC_NEW] = { "New failures", "bad", NULL },
    [TOPIC_RETITLED] = { "Failures with another title", "warn", NULL },
    [TOPIC_STILL] = { "Still failing", "bad", NULL },
    [TOPIC_GONE] = { "Failures not found again", "good", "Replay the old sample to know that one is fixed." },
    [TOPIC_MOVED] = { "Notable moves", "", NULL },
    [TOPIC_ADDED] = { "Targets added", "", NULL },
    [TOPIC_REMOVED] = { "Targets removed", "", NULL },
    [TOPIC_ENGINE] = { "Not comparable: another engine", "warn", "No figure is compared." },
    [TOPIC_VARIANTS] = { "Not comparable: other variants", "warn", "No figure is compared." },
    [TOPIC_DURATION] = { "Not comparable: another duration", "warn", "Only throughput is compared." },
    [TOPIC_MAP] = { "Not comparable: another map size", "warn", "Map edges are not compared." },
};

enum {
    /* The rest of a list is folded, so that a long one does not bury the next. */
    ITEMS_SHOWN = 6,
};

typedef struct List {
    Buffer shown, folded;
    size_t count;
} List;

/* Starts an item, and returns where the rest of it goes. */
static Buffer *list_add(List *list) {
    Buffer *out = list->count++ < ITEMS_SHOWN ? &list->shown : &list->folded;
    html(out, "\n<li>");
    return out;
}

static Buffer *list_add_target(List *list, const Round *round, const TargetResult *result) {
    Buffer *out = list_add(list);
    html(out, "<a href='#%s/%s'>%s</a>", round->project, result->target, result->target);
    return out;
}

static void note_failure(List *lists, const Round *round, const TargetResult *result,
                         const FailureKind *kind) {
    const bool had = result->before && result_failed(result->before, kind);
    Topic topic = TOPIC_NEW;

    if (had)
        topic = failure_is_retitled(result, kind) ? TOPIC_RETITLED : TOPIC_STILL;

    if (had ? result_failed(result, kind) : failure_is_new(round, result, kind))
        html(list_add(&lists[topic]), "<a href='#%s/%s/%s'>%s</a>: %s", round->project, result->target,
             kind->one, result->target, result_failures(result, kind).text);
    else if (had && result_passed(result, kind))
        html(list_add_target(&lists[TOPIC_GONE], round, result), ": had %s",
             result_failures(result->before, kind).text);
}

static void note_move(List *list, const Round *round, const TargetResult *result, const Measure *measure) {
    const double now = result->figures[measure->figure], then = result->before->figures[measure->figure];
    Buffer *out = list_add_target(list, round, result);

    html(out, ": %s from %s to %s", measure->name, format_number(then).text, format_number(now).text);
    if (then > 0)
        html(out, " (%s%s%s)", now > then ? "+" : "−",
             format_number(rint(fabs(now - then) / then * 100)).text, "%");
}

static char *describe_variants(const TargetResult *result) {
    AUTO_FREE char *names = result_variants(result, "variants");
    return result->variant ? xasprintf("%s (figures of %s)", names, result->variant) : xstrdup("no variants");
}

static void note_differences(List *lists, const Round *round, const TargetResult *result) {
    const unsigned differences = result_differences(result);
    const double *now = result->figures, *then = result->before->figures;

    if (differences & DIFFERENT_ENGINE)
        html(list_add_target(&lists[TOPIC_ENGINE], round, result), ": from %s to %s", result->before->engine,
             result->engine);
    if (differences & DIFFERENT_VARIANTS) {
        AUTO_FREE char *before = describe_variants(result->before), *after = describe_variants(result);
        html(list_add_target(&lists[TOPIC_VARIANTS], round, result), ": from %s to %s", before, after);
    }
    if (differences & DIFFERENT_DURATION)
        html(list_add_target(&lists[TOPIC_DURATION], round, result), ": from %s to %s",
             format_seconds(then[FIGURE_SECONDS]).text, format_seconds(now[FIGURE_SECONDS]).text);
    if (differences & DIFFERENT_MAP)
        html(list_add_target(&lists[TOPIC_MAP], round, result), ": from %s to %s slots",
             format_number(then[FIGURE_MAP_SIZE]).text, format_number(now[FIGURE_MAP_SIZE]).text);
}

static void gather(List *lists, const Round *round) {
    for (const TargetResult *result = round->results; result < round->results + round->count; result++) {
        for (const FailureKind *kind = failure_kinds; kind->one; kind++)
            note_failure(lists, round, result, kind);
        for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
            if (result_moved(result, &measures[i]))
                note_move(&lists[TOPIC_MOVED], round, result, &measures[i]);
        if (result->before)
            note_differences(lists, round, result);
        else
            (void) list_add_target(&lists[TOPIC_ADDED], round, result);
    }
    for (const TargetResult *result = round->before->results;
         result < round->before->results + round->before->count; result++)
        if (!round_find(round, result->target))
            html(list_add(&lists[TOPIC_REMOVED]), "%s%s", result->target,
                 result_failed_at_all(result) ? ", which was failing" : "");
}

static void write_list(Buffer *out, Topic topic, const List *list, int level) {
    html(out, "<div><h%d class='%s'>%s&nbsp;(%s)</h%d>\n", level, topics[topic].style, topics[topic].heading,
         format_number((double) list->count).text, level);
    if (topics[topic].note)
        html(out, "<p class='quiet'>%s</p>\n", topics[topic].note);
    buffer_printf(out, "<ul>%s\n</ul>\n", buffer_text(&list->shown));
    if (list->count > ITEMS_SHOWN)
        buffer_printf(out, "<details><summary>%s more</summary><ul>%s\n</ul></details>\n",
                      format_number((double) (list->count - ITEMS_SHOWN)).text, buffer_text(&list->folded));
    html(out, "</div>\n");
}

void changes_write(Buffer *out, const Round *round, int level) {
    List lists[TOPIC_COUNT] = { 0 };
    bool any = false;

    gather(lists, round);
    html(out, "<div class='changes'>\n");
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++) {
        if (lists[topic].count > 0) {
            write_list(out, topic, &lists[topic], level);
            any = true;
        }
        buffer_done(&lists[topic].shown);
        buffer_done(&lists[topic].folded);
    }
    html(out, any ? "</div>\n" : "<p>Nothing of note changed.</p></div>\n");
}
