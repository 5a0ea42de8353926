#include "likeness.h"

#include <ctype.h>

#include "base/text.h"
#include "signature/moved.h"

enum {
    CONTEXT_LINES = 2
};

typedef struct Pair {
    const Repository *repository;
    Sighting known, seen;
} Pair;

static bool has_function(void *context, const Signature *of, const char *name) {
    const Pair *pair = context;
    const Point *point = of == pair->known.signature ? pair->known.point : pair->seen.point;
    return !point || point_has_word(pair->repository, point, name);
}

/* The lines of the file in which it fails, without white space and the name of the function that fails. */
static Strv lines_of(const Repository *repository, Sighting sighting) {
    const Signature *signature = sighting.signature;
    AUTO_FREE char *path = NULL;
    AUTO_FREE char *text = sighting.point && signature->line > 0
                               ? point_read_source(repository, sighting.point, signature->file, &path)
                               : NULL;
    const char *function = signature->function ? function_bare_name(signature->function) : "";
    Strv lines = { 0 };

    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n"), *end = line;
        for (const char *at = line; *at; at++)
            if (!isspace((unsigned char) *at))
                *end++ = *at;
        *end = '\0';
        AUTO_FREE char *call = xasprintf("%s(", function);
        strv_take(&lines, text_replace(line, call, "("));
    }
    return lines;
}

static SourceMatch compare_lines(const Pair *pair) {
    CLEANUP(strv_done) Strv known = lines_of(pair->repository, pair->known),
                            seen = lines_of(pair->repository, pair->seen);
    const size_t known_at = (size_t) pair->known.signature->line - 1,
                 seen_at = (size_t) pair->seen.signature->line - 1;

    if (known_at >= known.count || seen_at >= seen.count)
        return SOURCE_UNKNOWN;
    if (!streq(known.items[known_at], seen.items[seen_at]))
        return strv_contains(&known, seen.items[seen_at]) || strv_contains(&seen, known.items[known_at])
                   ? SOURCE_DISTINCT
                   : SOURCE_EDITED;
    /* The lines above the function are no part of it. */
    for (size_t back = 1; back <= MIN(CONTEXT_LINES, MIN(known_at, seen_at)); back++) {
        const char *line = known.items[known_at - back];
        if (line[0] == '\0' || streq(line, "}"))
            break;
        if (!streq(line, seen.items[seen_at - back]))
            return SOURCE_EDITED;
    }
    return SOURCE_SAME;
}

bool sightings_show_one_fault(const Repository *repository, Sighting known, Sighting seen) {
    Pair pair = { repository, known, seen };
    return signatures_show_one_fault(known.signature, seen.signature,
                                     &(MoveEvidence){ compare_lines(&pair), has_function, &pair });
}
