#include "suspects.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"

enum {
    CHANGED_LINES_MAX = 40,
    CHANGED_FILES_MAX = 100,
    /* A shorter line is one such as "break;", which any commit may add. */
    LINE_SIZE_MIN = 8,
    LINE_SIZE_MAX = 200,
    LINES_ABOVE_FAILURE = 30,
    FAILING_PLACES_MAX = 8,
};

typedef struct Survey {
    const Repository *repository;
    const Strv *commits;
    Line *line;
    Bounds bounds;
} Survey;

/* Marks the commits that git log lists with these arguments. */
static void mark(const Survey *survey, const Strv *arguments, int suspicion) {
    AUTO_FREE char *range =
        xasprintf("%s..%s", survey->commits->items[survey->bounds.after], survey->commits->items[0]);
    CLEANUP(strv_done) Strv words = { 0 };

    strv_add_all(&words, "log", "--first-parent", "-m", "--no-patch", "--no-show-signature", "--format=%H",
                 range);
    strv_extend(&words, arguments);
    CLEANUP(strv_done) Strv found = repository_lines(survey->repository, (const char *const *) words.items);
    /* Both lists are newest first. */
    for (size_t i = 0, next = 0; i < survey->bounds.after && next < found.count; i++)
        if (streq(survey->commits->items[i], found.items[next])) {
            survey->line->places[i].suspicion = MAX(survey->line->places[i].suspicion, suspicion);
            next++;
        }
}

static void add_pattern(Buffer *pattern, const char *text) {
    buffer_puts(pattern, pattern->size > 0 ? "|" : "-G");
    for (; *text; text++)
        buffer_printf(pattern, "%s%c", strchr("\\.[]()*+?{}|^$", *text) ? "\\" : "", *text);
}

static void mark_by_changes(const Survey *survey, const Strv *failing) {
    CLEANUP(strv_done) Strv diff = repository_list(survey->repository, "diff-tree", "-r", "-M", "--unified=0",
                                                   survey->commits->items[survey->bounds.before],
                                                   survey->commits->items[survey->bounds.after]);
    CLEANUP(strv_done) Strv by_lines = { 0 }, by_files = { 0 };
    CLEANUP(buffer_done) Buffer pattern = { 0 };
    size_t lines = 0;

    strv_add(&by_files, "--");
    if (failing->count > 0)
        strv_addf(&by_files, ":(literal)%s", strchr(failing->items[0], ':') + 1);
    for (size_t i = 0; i < diff.count; i++) {
        const char *file = startswith(diff.items[i], "+++ b/");
        if (file && by_files.count < CHANGED_FILES_MAX)
            strv_addf(&by_files, ":(literal)%s", file);
        if (!strchr("+-", diff.items[i][0]) || startswith(diff.items[i], "+++ ") ||
            startswith(diff.items[i], "--- "))
            continue;
        const char *text = input_trim(diff.items[i] + 1);
        if (strlen(text) >= LINE_SIZE_MIN && strlen(text) <= LINE_SIZE_MAX && lines++ < CHANGED_LINES_MAX)
            add_pattern(&pattern, text);
    }
    if (by_files.count > 1)
        mark(survey, &by_files, SUSPICION_FILE);
    strv_add_all(&by_lines, "-M", pattern.data);
    if (pattern.data)
        mark(survey, &by_lines, SUSPICION_LINES);
}

/* A commit that undoes another is suspect, whatever it changes. */
static void mark_reverts(const Survey *survey) {
    CLEANUP(strv_done) Strv arguments = { 0 };
    Place *places = survey->line->places;

    strv_add(&arguments, "--grep=^Revert");
    mark(survey, &arguments, SUSPICION_REVERT);
    /* Its parent has had what it undoes. */
    for (size_t i = 0; i + 1 < survey->bounds.after; i++)
        if (places[i].suspicion == SUSPICION_REVERT)
            places[i + 1].suspicion = MAX(places[i + 1].suspicion, SUSPICION_LINES);
}

/* Adds the lines of the function in which that line of file stands, up to that one. */
static void add_lines(const Repository *repository, const Point *point, const char *file, int64_t line,
                      Strv *failing) {
    AUTO_FREE char *path = NULL;
    AUTO_FREE char *text = line > 0 ? point_read_source(repository, point, file, &path) : NULL;
    int64_t first = MAX(line - LINES_ABOVE_FAILURE, 1), number = 1;

    /* Only the head of a function starts with a letter in the first column. */
    for (char *rest = text; rest && number <= line; number++)
        if (isalpha((unsigned char) strsep(&rest, "\n")[0]))
            first = MAX(first, number);
    if (text && number > line)
        strv_addf(failing, "-L%" PRId64 ",%" PRId64 ":%s", first, line, path);
}

Strv failing_lines_of(const Repository *repository, const Point *point, const Signature *signature) {
    CLEANUP(strv_done) Strv files =
        repository_list(repository, "ls-tree", "-r", "--name-only", point->commit.name);
    Strv failing = { 0 };

    add_lines(repository, point, signature->file, signature->line, &failing);
    /* Of a caller we have only the file's name. */
    STRV_FOREACH (caller, &signature->callers) {
        const char *colon = strrchr(caller, ':');
        AUTO_FREE char *name = xstrndup(caller, (size_t) (colon - caller));
        STRV_FOREACH (file, &files)
            if (streq(path_basename(file), name) && failing.count < FAILING_PLACES_MAX)
                add_lines(repository, point, file, strtoll(colon + 1, NULL, 10), &failing);
    }
    return failing;
}

void suspects_mark(const Repository *repository, const Strv *commits, Line *line, const Strv *failing) {
    const Survey survey = { repository, commits, line, search_bounds(line) };

    for (size_t i = 0; i < line->count; i++)
        line->places[i].suspicion = 0;
    if (survey.bounds.after == 0)
        return;
    if (survey.bounds.before < line->count)
        mark_by_changes(&survey, failing);
    if (failing->count > 0)
        mark(&survey, failing, SUSPICION_LINES);
    mark_reverts(&survey);
}
