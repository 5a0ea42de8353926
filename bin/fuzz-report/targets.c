#include <math.h>

#include "compare.h"
#include "html.h"
#include "sections.h"

enum {
    TREND_ROUNDS = 12,
    /* Of the drawing, as in style.css. The margin is room for a dot. */
    TREND_WIDTH = 48,
    TREND_HEIGHT = 20,
    TREND_MARGIN = 2,
};

/* A target's results, oldest first; NULL for a round that lacked it. */
typedef struct Trend {
    const TargetResult *results[TREND_ROUNDS];
    size_t count;
} Trend;

static Trend trend_of(const Round *newest, const char *target) {
    Trend trend = { 0 };
    for (const Round *round = newest; round && trend.count < TREND_ROUNDS; round = round->before)
        trend.count++;
    const Round *round = newest;
    for (size_t i = trend.count; i-- > 0 && round; round = round->before)
        trend.results[i] = round_find(round, target);
    return trend;
}

static double trend_value(const Trend *trend, size_t i, const Measure *measure) {
    return trend->results[i] ? trend->results[i]->figures[measure->figure] : NAN;
}

static void write_trend(Buffer *out, const Trend *trend, const Measure *measure) {
    CLEANUP(buffer_done) Buffer line = { 0 }, dots = { 0 }, label = { 0 };
    double low = NAN, high = NAN;
    size_t known = 0;

    for (size_t i = 0; i < trend->count; i++) {
        const double value = trend_value(trend, i, measure);
        low = fmin(low, value);
        high = fmax(high, value);
        if (!isnan(value))
            known++;
        buffer_printf(&label, "%s%s", i > 0 ? "; " : "", format_number(value).text);
    }
    if (known < 2) {
        html(out, "<span class='trend'></span>");
        return;
    }

    /* The scale has a minimum, so that noise does not fill the height. */
    const double span = fmax(fmax(high - low, high / 4), 1), middle = (high + low) / 2;
    for (size_t i = 0; i < trend->count; i++) {
        const double value = trend_value(trend, i, measure);
        if (isnan(value))
            continue;
        const size_t x = TREND_MARGIN + i * (TREND_WIDTH - 2 * TREND_MARGIN) / (trend->count - 1);
        const double y =
            (double) TREND_HEIGHT / 2 - (value - middle) / span * (TREND_HEIGHT - 2 * TREND_MARGIN);
        const bool joined = i > 0 && result_compares(trend->results[i], measure);
        buffer_printf(&line, "%c%zu %.1f", joined ? 'L' : 'M', x, y);
        buffer_printf(&dots, "M%zu %.1fh0", x, y);
    }
    html(out, "<svg class='trend' viewBox='0 0 %d %d' role='img'><title>Oldest first: %s</title>",
         TREND_WIDTH, TREND_HEIGHT, buffer_text(&label));
    html(out, "<path d='%s'/><path class='dots' d='%s'/></svg>", buffer_text(&line), buffer_text(&dots));
}

static void write_name(Buffer *out, const TargetResult *result) {
    AUTO_FREE char *variants = result_variants(result, "variants");
    AUTO_FREE char *failed = result_variants(result, "failed_variants");

    html(out, "<th scope='row'>%s <small>%s%s%s</small>", result->target, result->engine,
         variants[0] ? "; " : "", variants);
    if (failed[0])
        html(out, " <small class='warn'>could not run: %s</small>", failed);
    html(out, "</th>");
}

static void write_failures(Buffer *out, const Round *round, const TargetResult *result) {
    html(out, "<td data-label='Failures'>");
    if (result_passed_all(result))
        html(out, "<span class='quiet'>none</span>");
    for (const FailureKind *kind = failure_kinds; kind->one; kind++)
        if (result_failed(result, kind) && round->newest)
            html(out, "<a class='bad' href='#%s/%s/%s'>%s</a> ", round->project, result->target, kind->one,
                 result_failures(result, kind).text);
        else if (result_failed(result, kind))
            html(out, "<b class='bad'>%s</b> ", result_failures(result, kind).text);
        else if (!result_passed(result, kind))
            html(out, "<small>%s unknown</small> ", kind->many);
    html(out, "</td>");
}

/* The second line of a cell. */
static void write_detail(Buffer *out, const TargetResult *result, Figure figure) {
    const double map = result->figures[FIGURE_MAP_SIZE], executions = result->figures[FIGURE_EXECUTIONS];
    if (figure == FIGURE_EDGES && !isnan(map))
        html(out, " <small>of %s</small>", format_number(map).text);
    if (figure == FIGURE_EDGES && result->variant)
        html(out, " <small>in %s</small>", result->variant);
    if (figure == FIGURE_CORPUS && json_is_false(json_object_get(result->json, "corpus_published")))
        html(out, " <small>not published</small>");
    if (figure == FIGURE_SPEED && !isnan(executions))
        html(out, " <small>%s in all</small>", format_count(json_get_count(result->json, "executions")).text);
}

static void write_row(Buffer *out, const Round *round, const TargetResult *result) {
    const bool has_trends = round->newest && round->before;
    const Trend trend = has_trends ? trend_of(round, result->target) : (Trend){ 0 };

    if (round->newest)
        html(out, "<tr id='%s/%s'>", round->project, result->target);
    else
        html(out, "<tr>");
    write_name(out, result);
    write_failures(out, round, result);
    for (const Measure *measure = measures; measure < measures + ARRAY_SIZE(measures); measure++) {
        const double value = result->figures[measure->figure];
        html(out, "<td data-label='%s'><span class='figure%s'>%s", measure->name,
             isnan(value) ? " quiet" : "", format_number(value).text);
        write_detail(out, result, measure->figure);
        html(out, "</span>");
        if (has_trends)
            write_trend(out, &trend, measure);
        html(out, "</td>");
    }
    const double seconds = result->figures[FIGURE_SECONDS];
    html(out, "<td data-label='Duration'%s>%s</td></tr>\n", isnan(seconds) ? " class=quiet" : "",
         format_seconds(seconds).text);
}

void targets_write(Buffer *out, const Round *round) {
    html(out, "<table%s aria-label='Targets of %s, %s'>\n",
         round->newest && round->before ? " class=trends" : "", round->project, round->name.text);
    html(out, "<thead><tr><th scope='col'>Target</th><th scope='col'>Failures</th>");
    for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
        html(out, "<th scope='col' class='measure'>%s</th>", measures[i].name);
    html(out, "<th scope='col'>Duration</th></tr></thead>\n<tbody>\n");
    for (const TargetResult *result = round->results; result < round->results + round->count; result++)
        write_row(out, round, result);
    html(out, "</tbody></table>\n");
}
