#include "build.h"

#include "base/path.h"
#include "cli/cli.h"
#include "config/entries.h"
#include "round/ref.h"
#include "subcommand.h"

static void put_first_in_path(const char *directory) {
    AUTO_FREE char *path = xasprintf("%s:%s", directory, getenv("PATH") ?: "/usr/bin:/bin");
    (void) setenv("PATH", path, 1);
}

static Workspace workspace_in(const Recipe *recipe, const char *directory) {
    return (
        Workspace){ .directory = directory, .signals = round_signals(), .timeout = recipe->build_timeout };
}

int build_check_out(const Recipe *recipe, const char *ref, const char *checkout, const char *engine_path,
                    Commit *ret_commit, Error *error) {
    const Workspace workspace = workspace_in(recipe, checkout);

    if (engine_path)
        put_first_in_path(engine_path);
    const int r = checkout_make(&workspace, recipe->repository, ref, ret_commit, error);
    if (r == 0 && !commit_is_valid(ret_commit->name))
        return error_set(error, -EINVAL, "the commit %s has no SHA-1, which a round needs", ret_commit->name);
    return r;
}

int build_run(const Recipe *recipe, const char *checkout, const Commands *commands, Error *error) {
    AUTO_FREE char *inside = path_join(checkout, recipe->directory);
    const Workspace workspace = workspace_in(recipe, inside);
    int r = 0;

    LIST_FOREACH (command, commands)
        r = r ?: workspace_run(&workspace, command, error);
    return r;
}

/* The first variant with the same commands, which need to run only once. */
static size_t first_with_same_build(const RoundVariantList *list, size_t index) {
    size_t first = 0;
    while (!commands_equal(&list->items[first].build, &list->items[index].build))
        first++;
    return first;
}

int build_variants(Recipe *recipe, const char *checkout, const char *target, Strv *failed, Error *error) {
    RoundVariantList *list = &recipe->variants;
    int results[VARIANTS_MAX] = { 0 };
    Error errors[VARIANTS_MAX];
    size_t count = 0;

    for (size_t i = 0; i < list->count; i++) {
        const RoundVariant *variant = &list->items[i];
        const size_t first = first_with_same_build(list, i);

        results[i] = first < i ? results[first] : build_run(recipe, checkout, &variant->build, &errors[i]);
        if (results[i] == 0)
            continue;
        if (results[i] == -ECANCELED || !variant->name)
            return error_set(error, results[i], "%s", errors[first].message);
        log_warning("%s: the variant %s is not built: %s", target, variant->name, errors[first].message);
        strv_add(failed, variant->name);
    }
    for (size_t i = 0; i < list->count; i++)
        if (results[i] == 0)
            list->items[count++] = list->items[i];
        else
            round_variant_done(&list->items[i]);
    list->count = count;
    return count > 0 ? 0 : error_set(error, -EIO, "none of its variants is built");
}
