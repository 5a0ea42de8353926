#include "guard.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"

/* Any build may write there, and a home holds the caches of Cargo and Go. */
#define SHARED_FOLDERS "@(/|/tmp|/var/tmp|/@(dev|proc|run)?(/*)|/root|/home/+([!/])|*/?(.)?(c|sc)cache?(/*))"

static void add_mount(Strv *words, const char *option, const char *from, const char *to) {
    /* bwrap cannot mount on a symbolic link. */
    AUTO_FREE char *real = realpath(to, NULL);
    if (real)
        strv_add_all(words, option, from, real);
}

/* A command may name a folder outside the project, as in "cmake --build /srv/objects". We have no twin of
 * that. */
static void protect_named(const Scratch *scratch, Strv *words) {
    CLEANUP(strv_done) Strv named = carried_command_words(scratch->origin);
    struct stat st;

    STRV_FOREACH (word, &named) {
        AUTO_FREE char *path = path_join("/", word), *ours = scratch_translate(scratch, path);
        if (word[0] == '/' && streq(ours, path) && fnmatch(SHARED_FOLDERS, path, FNM_EXTMATCH) != 0 &&
            !path_below(scratch->home, path) && stat(path, &st) == 0 && S_ISDIR(st.st_mode))
            add_mount(words, "--ro-bind", path, path);
    }
}

static bool bwrap_works(const Scratch *scratch) {
    const Workspace workspace = { .directory = "/",
                                  .owner = &scratch->repository->owner,
                                  .signals = scratch->signals };
    CLEANUP(strv_done) Strv probe = { 0 };

    strv_add_all(&probe, "bwrap", "--dev-bind", "/", "/", "true");
    return child_status(workspace_capture(&workspace, &probe, NULL, NULL)) == 0;
}

int guard_choose(const Scratch *scratch, Strv *words, Error *error) {
    const char *top = scratch->origin->top, *output = scratch->origin->source->path;
    AUTO_FREE char *our_top = scratch_path(scratch, top), *our_output = scratch_path(scratch, output);
    const bool is_output_outside = !path_below(output, top);

    if (bwrap_works(scratch)) {
        strv_add_all(words, "bwrap", "--dev-bind", "/", "/", "--die-with-parent");
        protect_named(scratch, words);
        if (is_output_outside)
            add_mount(words, "--bind", our_output, output);
        add_mount(words, "--bind", our_top, top);
        strv_add(words, "--");
    } else if (is_output_outside)
        return error_set(error, -EPERM,
                         "%s lies outside the checkout, and without bwrap a build could overwrite it; "
                         "allow user namespaces, or build into the checkout",
                         output);
    /* That would lead Cargo to the user's own objects. */
    strv_add_all(words, "env", "--unset=CARGO_TARGET_DIR");
    return 0;
}
