/* Go saves its findings, and looks for an input to replay, only in testdata/fuzz/FUNCTION below the directory
 * in which it runs. A test expects that directory to be its package, where we must not write. So it runs in a
 * tree of links to the module's files, in which only that one folder is ours. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "engine/go.h"

typedef struct LinkTree {
    const char *testdata; /* of the package; its folders are real, since a walk does not follow links */
    const char *replaced; /* testdata/fuzz/FUNCTION there */
    Error *error;
} LinkTree;

static int make_folder(const char *path, Error *error) {
    return mkdir(path, 0770) < 0 ? error_set(error, negative_errno(), "cannot make %s: %m", path) : 0;
}

static int make_link(const char *destination, const char *path, Error *error) {
    return symlink(destination, path) < 0 ? error_set(error, negative_errno(), "cannot make %s: %m", path)
                                          : 0;
}

static bool is_folder(const char *path) {
    struct stat st;
    return lstat(path, &st) == 0 && S_ISDIR(st.st_mode);
}

static int link_entry(const LinkTree *tree, const char *theirs, const char *ours) {
    CLEANUP(strv_done) Strv names = { 0 };
    const char *way = path_below(tree->replaced, theirs);

    if (way && way[0] == '\0')
        return 0;
    if (!way && !(path_below(theirs, tree->testdata) && is_folder(theirs)))
        return make_link(theirs, ours, tree->error);

    /* The module need not have the folders on the way. */
    AUTO_FREE char *next = way ? xstrndup(way, strcspn(way, "/")) : NULL;
    (void) directory_list(theirs, &names);
    if (next && !strv_contains(&names, next))
        strv_add(&names, next);

    int r = make_folder(ours, tree->error);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *from = path_join(theirs, name), *to = path_join(ours, name);
        if (r == 0)
            r = link_entry(tree, from, to);
    }
    return r;
}

int go_lay_out(const EngineSetup *setup, const Target *target, const char *work, Error *error) {
    const GoFunction *go = &target->go;
    AUTO_FREE char *home = path_join(work, GO_HOME), *findings = path_join(work, GO_FINDINGS);
    AUTO_FREE char *cache = path_join(work, GO_CACHE), *corpus = path_join(cache, go->function);
    AUTO_FREE char *module = path_join(work, GO_MODULE);
    AUTO_FREE char *seeds = xasprintf("./%s/" GO_SEEDS "/%s", go->package, go->function);
    AUTO_FREE char *their_seeds = path_join(target->directory, seeds), *our_seeds = path_join(module, seeds);
    AUTO_FREE char *testdata = path_join(their_seeds, "../..");

    /* The last engine could write here, so nothing that it has left is used. */
    int r = directory_remove(home);
    if (r < 0)
        return error_set(error, r, "cannot remove %s: %m", home);
    r = make_folder(home, error);
    if (r == 0)
        r = make_folder(findings, error);
    if (r == 0)
        r = make_folder(cache, error);
    if (r == 0)
        r = make_link(setup->corpus, corpus, error);
    if (r == 0)
        r = link_entry(&(LinkTree){ testdata, their_seeds, error }, target->directory, module);
    return r ?: make_link(findings, our_seeds, error);
}
