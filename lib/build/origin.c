#include "build/origin.h"

#include <sys/stat.h>

#include "base/list.h"
#include "base/path.h"
#include "base/text.h"
#include "build/checkout.h"
#include "build/recipe.h"
#include "round/ref.h"

static bool source_has(const Config *config, const SourceConfig *source, const char *name) {
    CLEANUP(target_list_done) TargetList list = { 0 };
    Error ignored;

    (void) target_list_source(config, source, &list, &ignored);
    LIST_FOREACH (target, &list)
        if (streq(target->name, name))
            return true;
    return false;
}

Origin origin_of(const Config *config, const char *target, const char *variant) {
    const TargetConfig *own = config_target(config, target);
    Origin origin = { 0 };

    if (own && (own->command.count > 0 || own->variant_count > 0))
        return origin;
    for (size_t i = 0; i < config->source_count && !origin.source; i++)
        if ((!variant || streq_or_null(config->sources[i].variant, variant)) &&
            source_has(config, &config->sources[i], target))
            origin.source = &config->sources[i];
    if (origin.source) {
        origin.folder = recipe_folder(origin.source);
        origin.top = repository_top(origin.folder);
    }
    return origin;
}

void origin_done(Origin *origin) {
    free(origin->folder);
    free(origin->top);
    *origin = (Origin){ 0 };
}

char *origin_repository(const Origin *origin) {
    AUTO_FREE char *file = path_join(origin->top, ".git/config");
    const Workspace anywhere = { .directory = "/", .timeout = MINUTE };
    /* Given the file, git reads it whoever owns the checkout. */
    AUTO_FREE char *url = git_ask(&anywhere, "config", "--file", file, "--get", "remote.origin.url");
    return url && url[0] != '.' ? repository_public(url) : xstrdup(origin->top);
}

int origin_find_owner(const SourceConfig *source, const char *folder, Owner *ret_owner, Error *error) {
    const int r = owner_find(folder, ret_owner);
    if (r == -EXDEV)
        return error_set(error, r,
                         "%s: %s leads through a link that its owner did not make; name the real folder",
                         source->origin, folder);
    if (r < 0)
        return error_set(error, r,
                         "%s: cannot run commands in %s: %m; name the project's folder in checkout:",
                         source->origin, folder);
    if (ret_owner->uid != geteuid() && geteuid() != 0)
        return error_set(error, -EPERM, "%s is another user's; run this as its owner, or as root", folder);
    return 0;
}

char *repository_top(const char *path) {
    AUTO_FREE char *folder = xstrdup(path);

    for (; !streq(folder, "/"); str_replace(&folder, path_dirname(folder))) {
        AUTO_FREE char *git = path_join(folder, ".git");
        if (access(git, F_OK) == 0)
            return TAKE(folder);
    }
    return NULL;
}

char *repository_path(const char *top, const char *file) {
    AUTO_FREE char *whole = path_join("/", file);
    struct stat st;

    if (path_below(whole, top))
        return xstrdup(path_below(whole, top));
    for (const char *slash = whole; slash; slash = strchr(slash + 1, '/')) {
        AUTO_FREE char *path = path_join(top, slash + 1);
        if (stat(path, &st) == 0 && S_ISREG(st.st_mode))
            return xstrdup(slash + 1);
    }
    return NULL;
}
