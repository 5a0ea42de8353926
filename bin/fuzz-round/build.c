#include "build.h"

#include "base/path.h"
#include "base/target-name.h"
#include "round/ref.h"
#include "subcommand.h"

static void put_first_in_path(const char *directory) {
    AUTO_FREE char *path = xasprintf("%s:%s", directory, getenv("PATH") ?: "/usr/bin:/bin");
    (void) setenv("PATH", path, 1);
}

int build_commit(const Recipe *recipe, const char *ref, const char *checkout, const char *target,
                 const char *engine_path, Commit *ret_commit, Error *error) {
    const Commands *commands = target ? &recipe->build : &recipe->metadata;
    AUTO_FREE char *inside = path_join(checkout, recipe->directory);
    Workspace workspace = { .directory = checkout,
                            .signals = round_signals(),
                            .timeout = recipe->build_timeout };

    if (engine_path)
        put_first_in_path(engine_path);
    int r = checkout_make(&workspace, recipe->repository, ref, ret_commit, error);
    if (r == 0 && !commit_is_valid(ret_commit->name))
        return error_set(error, -EINVAL, "the commit %s has no SHA-1, which a round needs", ret_commit->name);

    workspace.directory = inside;
    for (size_t i = 0; r == 0 && i < commands->count; i++) {
        CLEANUP(strv_done) Strv argv = { 0 };
        STRV_FOREACH (word, &commands->items[i])
            strv_take(&argv, target ? target_name_expand(word, target) : xstrdup(word));
        r = workspace_run(&workspace, &argv, error);
    }
    return r;
}
