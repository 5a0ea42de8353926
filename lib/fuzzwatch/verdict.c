#include "fuzzwatch/fuzzwatch.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/param.h>

enum {
    WALL_CAP_BUDGETS = 4
};

int fuzzwatch_verdict(int64_t budget, int64_t wall, int64_t lost) {
    wall = MAX(wall, 0);
    lost = MIN(MAX(lost, 0), wall);

    const int64_t scheduled = wall - lost;
    const bool capped = scheduled >= budget || wall / WALL_CAP_BUDGETS >= budget;
    if (!capped)
        return FUZZWATCH_CONTINUE;
    return lost >= scheduled ? FUZZWATCH_INCONCLUSIVE : FUZZWATCH_HUNG;
}

const char *fuzzwatch_verdict_name(int verdict) {
    static const char *const names[] = {
        [FUZZWATCH_CONTINUE] = "continue",
        [FUZZWATCH_HUNG] = "hung",
        [FUZZWATCH_INCONCLUSIVE] = "inconclusive",
    };
    return verdict >= FUZZWATCH_CONTINUE && verdict <= FUZZWATCH_INCONCLUSIVE ? names[verdict] : NULL;
}

typedef struct Seconds {
    char text[24];
} Seconds;

/* Without %f, whose decimal point is the locale's. */
static Seconds seconds(int64_t duration) {
    const unsigned long long milliseconds = ((unsigned long long) MAX(duration, 0) + 500) / 1000;
    Seconds result;
    (void) snprintf(result.text, sizeof result.text, "%llu.%03llus", milliseconds / 1000,
                    milliseconds % 1000);
    return result;
}

int fuzzwatch_format(const FuzzwatchReport *report, char *text, size_t size) {
    return snprintf(text, size, "wall=%s scheduled=%s lost=%s longest=%s cpu=%s", seconds(report->wall).text,
                    seconds(report->scheduled).text, seconds(report->lost).text,
                    seconds(report->longest_stall).text, seconds(report->cpu).text);
}
