/* What a target's corpus has covered over its campaigns, and where the build changed. */
#include "base/text.h"
#include "db/attempt.h"
#include "db/measurement.h"
#include "handlers.h"

enum {
    CAMPAIGNS_MAX = 100,
    /* Of more measurements, an even spread is given, with those on both sides of each change of build. */
    POINTS_SPREAD = 500,
};

typedef struct Point {
    int64_t time;
    int64_t campaign_id;
    int64_t measured_edges;
    int64_t total_edges;
    const Attempt *build; /* NULL if it is not known */
    bool build_changed;
    bool follows; /* an earlier measurement of its campaign */
} Point;

typedef struct Timeline {
    CampaignList campaigns;
    AttemptList builds[CAMPAIGNS_MAX]; /* of each campaign */
    LIST_OF(Point) points;
} Timeline;

static void timeline_done(Timeline *timeline) {
    campaign_list_done(&timeline->campaigns);
    for (size_t i = 0; i < CAMPAIGNS_MAX; i++)
        attempt_list_done(&timeline->builds[i]);
    free(timeline->points.items);
}

/* Variants take turns, and that is no new build, so only the campaign's first variant is followed. */
static const Attempt *build_at(const AttemptList *builds, int64_t time) {
    const Attempt *found = NULL;
    LIST_FOREACH (attempt, builds)
        if (attempt->started_at <= time && streq_or_null(attempt->variant, builds->items[0].variant))
            found = attempt;
    return found;
}

static bool builds_differ(const Point *a, const Point *b) {
    return a->total_edges != b->total_edges ||
           (a->build && b->build && streq_or_null(a->build->variant, b->build->variant) &&
            !streq_or_null(a->build->digest, b->build->digest));
}

static int add_campaign(Db *db, Timeline *timeline, int64_t id, AttemptList *builds) {
    CLEANUP(measurement_list_done) MeasurementList measurements = { 0 };
    const Attempt *replaced = NULL;
    const Point *last = NULL;

    const int r = measurement_list(db, id, &measurements) ?: attempt_list_distinct(db, id, builds);
    if (r < 0)
        return r;
    timeline->points.items =
        xreallocarray(timeline->points.items, timeline->points.count + measurements.count + 1, sizeof(Point));
    LIST_FOREACH (m, &measurements) {
        if (m->measured_edges == ABSENT)
            continue;
        Point *point = &timeline->points.items[timeline->points.count++];
        *point =
            (Point){ m->time, id, m->measured_edges, m->total_edges, .build = build_at(builds, m->time) };
        point->follows = last != NULL;
        point->build_changed = last && builds_differ(last, point);
        /* What was measured is a newer build than the engine has run. */
        if (point->build_changed && point->build == last->build && point->build)
            replaced = point->build;
        if (point->build == replaced)
            point->build = NULL;
        last = point;
    }
    return 0;
}

static int compare_points(const void *left, const void *right) {
    const Point *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time)
               ?: (a->campaign_id > b->campaign_id) - (a->campaign_id < b->campaign_id);
}

static json_t *view_point(const Point *point) {
    json_t *object = must_have(json_pack("{s:n, s:n, s:n, s:b}", "total_edges", "digest", "revision",
                                         "build_changed", point->build_changed));
    json_put_time(object, "time", point->time);
    json_put_count(object, "campaign_id", point->campaign_id);
    json_put_count(object, "measured_edges", point->measured_edges);
    json_put_count(object, "total_edges", point->total_edges);
    if (point->build) {
        json_put_text(object, "digest", point->build->digest);
        json_put_text(object, "revision", point->build->revision);
    }
    return object;
}

int get_coverage_history(Exchange *x) {
    CLEANUP(timeline_done) Timeline timeline = { 0 };
    Listing listing = { 0 };

    int r = campaign_list(x->db, &(CampaignFilter){ .target = x->words.items[0], .limit = CAMPAIGNS_MAX },
                          &timeline.campaigns);
    for (size_t i = 0; r == 0 && i < timeline.campaigns.count; i++)
        if (timeline.campaigns.items[i].measured_at != ABSENT)
            r = add_campaign(x->db, &timeline, timeline.campaigns.items[i].id, &timeline.builds[i]);
    if (r < 0)
        return check_db(x, r);

    Point *points = timeline.points.items;
    const size_t count = timeline.points.count, stride = count / POINTS_SPREAD + 1;
    if (count > 0)
        qsort(points, count, sizeof(Point), compare_points);
    /* Only a campaign's first is held against another campaign, since two may run side by side. */
    for (size_t i = 1; i < count; i++)
        if (!points[i].follows)
            points[i].build_changed = builds_differ(&points[i - 1], &points[i]);
    for (size_t i = 0; i < count; i++)
        if (i % stride == 0 || i + 1 == count || points[i].build_changed || points[i + 1].build_changed)
            listing_add(&listing, view_point(&points[i]));
    return reply_listing(x, &listing, NULL);
}
