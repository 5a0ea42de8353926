/* Folders side by side that hold builds of the same fuzzers, such as out/address and out/undefined. */
#include <strings.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/entries.h"
#include "init.h"
#include "target/probe.h"
#include "target/sanitizers.h"

/* Words in a folder's name. */
static const char *const variant_words[] = {
    "address", "asan", "hwaddress", "hwasan", "memory", "msan",      "thread", "tsan",  "undefined", "ubsan",
    "leak",    "lsan", "none",      "plain",  "nosan",  "libfuzzer", "afl",    "aflpp", NULL,
};
static const char *const other_words[] = { "coverage", "cov", "introspector", "cmplog", NULL };

typedef struct Folder {
    char *name;
    Strv targets;
    const EngineTraits *traits; /* of the engine; this and the next are those of its first target */
    unsigned sanitizers;
    bool is_chosen;
} Folder;

typedef struct Survey {
    const char *dir;
    Folder *folders; /* those that hold fuzzers and could be variants */
    size_t count;
    Strv chosen;
    Strv notes; /* why a folder is left out */
} Survey;

static void survey_done(Survey *survey) {
    for (size_t i = 0; i < survey->count; i++) {
        free(survey->folders[i].name);
        strv_done(&survey->folders[i].targets);
    }
    free(survey->folders);
    strv_done(&survey->chosen);
    strv_done(&survey->notes);
}

static bool has_word(const char *name, const char *const *words) {
    AUTO_FREE char *copy = xstrdup(name);

    for (char *rest = copy; rest;) {
        const char *part = strsep(&rest, "-_.");
        for (const char *const *word = words; *word; word++)
            if (strcasecmp(part, *word) == 0)
                return true;
    }
    return false;
}

static void leave_out(Survey *survey, const char *name, const char *reason) {
    strv_addf(&survey->notes, "%s/%s is left out: %s", survey->dir, name, reason);
}

static void survey_folder(Survey *survey, const Destination *destination, const char *name) {
    AUTO_FREE char *path = path_join(survey->dir, name);
    CLEANUP(draft_done) Draft alone = { 0 };
    Error ignored;

    if (name[0] == '.' || draft_make(destination, "directory", path, NULL, &alone, &ignored) < 0 ||
        target_list_built(&alone.config, alone.config.sources, NULL, &alone.targets, &ignored) < 0 ||
        alone.targets.count == 0)
        return;

    const Target *first = &alone.targets.items[0];
    if (has_word(name, other_words) || probe_is_coverage_build(first->command.items[0]))
        leave_out(survey, name, "it is built for measuring, and not for fuzzing");
    else if (!variant_name_is_valid(name))
        leave_out(survey, name, "a variant's name has " VARIANT_NAME_FORM);
    else {
        Folder folder = { .name = xstrdup(name),
                          .traits = engine_traits(first->engine),
                          .sanitizers = sanitizers_of_program(first->command.items[0]) };
        for (size_t i = 0; i < alone.targets.count; i++)
            strv_add(&folder.targets, alone.targets.items[i].name);
        survey->folders = xreallocarray(survey->folders, survey->count + 1, sizeof folder);
        survey->folders[survey->count++] = folder;
    }
}

static bool share_a_target(const Folder *a, const Folder *b) {
    STRV_FOREACH (name, &a->targets)
        if (strv_contains(&b->targets, name))
            return true;
    return false;
}

static bool are_built_alike(const Folder *a, const Folder *b) {
    return a->traits == b->traits && a->sanitizers == b->sanitizers;
}

/* Folders that are built alike may be two projects, or two versions of one. */
static bool adds_a_kind_of_build(const Survey *survey, const Folder *folder) {
    bool has_sibling = false;

    for (size_t i = 0; i < survey->count; i++) {
        const Folder *other = &survey->folders[i];
        if (other->is_chosen && are_built_alike(folder, other))
            return false;
        has_sibling |= !are_built_alike(folder, other) && share_a_target(folder, other);
    }
    return has_sibling;
}

/* A folder counts by its name, or else by its programs. */
static void choose(Survey *survey) {
    for (size_t i = 0; i < survey->count; i++)
        survey->folders[i].is_chosen = has_word(survey->folders[i].name, variant_words);
    for (size_t i = 0; i < survey->count; i++) {
        Folder *folder = &survey->folders[i];
        folder->is_chosen = folder->is_chosen || adds_a_kind_of_build(survey, folder);
        if (!folder->is_chosen)
            leave_out(survey, folder->name, "it is no further kind of build of the same fuzzers");
        else if (survey->chosen.count == VARIANTS_MAX)
            leave_out(survey, folder->name, "a target cannot have more variants");
        else
            strv_add(&survey->chosen, folder->name);
    }
}

static int try_place(const Destination *destination, const char *dir, Draft *draft, Error *error) {
    CLEANUP(survey_done) Survey survey = { .dir = dir };
    CLEANUP(strv_done) Strv names = { 0 };

    if (directory_list(dir, &names) < 0)
        return false;
    strv_sort(&names);
    STRV_FOREACH (name, &names)
        survey_folder(&survey, destination, name);
    choose(&survey);
    if (survey.chosen.count == 0)
        return false;

    draft_done(draft);
    draft->what = "a folder with builds of the same fuzzers";
    const int r = draft_make_variants(destination, dir, &survey.chosen, draft, error)
                      ?: target_list(&draft->config, &draft->targets, error);
    strv_extend(&draft->targets.warnings, &survey.notes);
    return r < 0 ? r : true;
}

int recognise_variants(const Destination *destination, const char *path, Draft *draft, Error *error) {
    static const char *const places[] = { ".", "out", "build/out" };
    int r = false;

    for (size_t i = 0; i < ARRAY_SIZE(places) && r == 0; i++) {
        AUTO_FREE char *dir = path_join(path, places[i]);
        r = try_place(destination, dir, draft, error);
    }
    return r;
}
