#include "likeness.h"

#include <ctype.h>

#include "base/text.h"
#include "signature/moved.h"

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
    CONTEXT_LINES = 2,
    TELLING_SIZE_MIN = 12,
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

/* A file's lines, and the one of them at which it fails. */
typedef struct Spot {
    const Strv *lines;
    size_t at;
} Spot;

static const char *line_of(Spot spot, int offset) {
    const size_t index = spot.at + (size_t) offset;
    return index < spot.lines->count ? spot.lines->items[index] : "";
}

/* Whether they differ only in names and numbers. */
static bool have_one_shape(const char *a, const char *b) {
    while (*a != '\0' && *b != '\0') {
        const size_t a_word = strspn(a, WORD_LETTERS), b_word = strspn(b, WORD_LETTERS);
        if ((a_word == 0 || b_word == 0) && *a != *b)
            return false;
        a += MAX(a_word, 1);
        b += MAX(b_word, 1);
    }
    return *a == *b;
}

/* The failing line, and those above it that are within the function. */
static bool are_same_lines(Spot a, Spot b) {
    for (int back = 0; back <= CONTEXT_LINES; back++) {
        const char *line = line_of(a, -back);
        if (back > 0 && (line[0] == '\0' || streq(line, "}")))
            break;
        if (!streq(line, line_of(b, -back)))
            return false;
    }
    return true;
}

/* Whether the file of other has the lines of spot too, somewhere else than where it fails. */
static bool stands_elsewhere(Spot spot, Spot other) {
    for (size_t i = 0; i < other.lines->count; i++)
        if (i != other.at && streq(other.lines->items[i], line_of(spot, 0)) &&
            (!streq(line_of(spot, 0), line_of(other, 0)) || are_same_lines(spot, (Spot){ other.lines, i })))
            return true;
    return false;
}

static SourceMatch compare_spots(Spot known, Spot seen) {
    const char *line = line_of(known, 0);

    if (are_same_lines(known, seen))
        return SOURCE_SAME;
    if (stands_elsewhere(known, seen) || stands_elsewhere(seen, known))
        return SOURCE_DISTINCT;
    /* A line such as "abort();" says nothing without the condition above it. */
    if (streq(line, line_of(seen, 0)))
        return strlen(line) >= TELLING_SIZE_MIN || have_one_shape(line_of(known, -1), line_of(seen, -1))
                   ? SOURCE_EDITED
                   : SOURCE_DISTINCT;
    const bool have_one_place =
        streq(line_of(known, -1), line_of(seen, -1)) && streq(line_of(known, 1), line_of(seen, 1));
    return have_one_place || have_one_shape(line, line_of(seen, 0)) ? SOURCE_EDITED : SOURCE_DISTINCT;
}

static SourceMatch compare_lines(const Pair *pair) {
    CLEANUP(strv_done) Strv known_lines = lines_of(pair->repository, pair->known),
                            seen_lines = lines_of(pair->repository, pair->seen);
    const Spot known = { &known_lines, (size_t) pair->known.signature->line - 1 },
               seen = { &seen_lines, (size_t) pair->seen.signature->line - 1 };

    return known.at < known_lines.count && seen.at < seen_lines.count ? compare_spots(known, seen)
                                                                      : SOURCE_UNKNOWN;
}

bool sightings_show_one_fault(const Repository *repository, Sighting known, Sighting seen) {
    Pair pair = { repository, known, seen };
    return signatures_show_one_fault(known.signature, seen.signature,
                                     &(MoveEvidence){ compare_lines(&pair), has_function, &pair });
}
