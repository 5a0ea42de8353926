#include "scratch.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "guard.h"

static Workspace workspace_in(const Scratch *scratch, const char *directory) {
    return (Workspace){ .directory = directory,
                        .owner = &scratch->repository->owner,
                        .signals = scratch->signals };
}

/* The folder that holds our checkout and our output. */
static char *mirror_of(const Scratch *scratch) {
    return path_join(scratch->home, "root");
}

char *scratch_path(const Scratch *scratch, const char *path) {
    return xasprintf("%s/root%s", scratch->home, path);
}

/* Whether text starts with that path, and not merely with a longer name. */
static bool starts_with_path(const char *text, const char *path) {
    const char *rest = startswith(text, path);
    return rest && strchr("/:;,\"' \t\n)&|", rest[0]);
}

char *scratch_translate(const Scratch *scratch, const char *text) {
    const Origin *origin = scratch->origin;
    AUTO_FREE char *mirror = mirror_of(scratch);
    Buffer ours = { 0 };

    for (bool in_path = false; *text; text++) {
        if (!in_path && (starts_with_path(text, origin->top) || starts_with_path(text, origin->source->path)))
            buffer_puts(&ours, mirror);
        in_path = *text == '/' || (in_path && !strchr(":;,=\"' \t\n", *text));
        buffer_append(&ours, text, 1);
    }
    return buffer_take(&ours);
}

static void remove_as_owner(const char *path) {
    struct stat st;

    if (lstat(path, &st) < 0 || !S_ISDIR(st.st_mode))
        return;
    ACT_AS(((Owner){ st.st_uid, st.st_gid }));
    (void) directory_remove(path);
}

/* One that is not locked was left by a run that was killed. */
static void sweep(const char *parent) {
    CLEANUP(strv_done) Strv names = { 0 };

    (void) directory_list(parent, &names);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(parent, name), *made = path_join(path, "in-use");
        AUTO_CLOSE int fd = startswith(name, SCRATCH_PREFIX)
                                ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                                : -1;
        if (fd >= 0 && access(made, F_OK) == 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
            remove_as_owner(path);
    }
}

static int make_home(Scratch *scratch, Owner reader, Error *error) {
    const char *given = getenv("TMPDIR"), *parent = given && given[0] == '/' ? given : "/var/tmp";
    AUTO_FREE char *home = path_join(parent, SCRATCH_PREFIX "XXXXXX");

    sweep(parent);
    if (!mkdtemp(home))
        return error_set(error, negative_errno(), "cannot make a directory in %s: %m; set TMPDIR", parent);
    scratch->home = TAKE(home);
    scratch->lock = open(scratch->home, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (scratch->lock < 0 || flock(scratch->lock, LOCK_EX) < 0 ||
        mknodat(scratch->lock, "in-use", S_IFREG | 0600, 0) < 0 ||
        (geteuid() == 0 && (fchown(scratch->lock, scratch->repository->owner.uid, reader.gid) < 0 ||
                            fchmod(scratch->lock, 0710) < 0)))
        return error_set(error, negative_errno(), "cannot set up %s: %m", scratch->home);
    return 0;
}

int scratch_open(Scratch *scratch, const Origin *origin, const Repository *repository, Owner reader,
                 int signals, Error *error) {
    *scratch = (Scratch){ .origin = origin, .repository = repository, .signals = signals, .lock = -1 };
    return make_home(scratch, reader, error) ?: guard_choose(scratch, &scratch->guard, error)
               ?: carried_find(origin, repository, &scratch->carried, error);
}

void scratch_done(Scratch *scratch) {
    if (!scratch->home)
        return;
    remove_as_owner(scratch->home);
    closep(&scratch->lock);
    str_replace(&scratch->home, NULL);
    carried_done(&scratch->carried);
    strv_done(&scratch->guard);
}

void scratch_clear(const Scratch *scratch) {
    AUTO_FREE char *mirror = mirror_of(scratch);
    remove_as_owner(mirror);
}

/* A clone from a path links the objects, and takes those that no branch leads to. */
static int clone_at(const Scratch *scratch, const char *path, const char *commit, Error *error) {
    const Repository theirs = repository_module(scratch->repository, path);
    AUTO_FREE char *from = path_join(theirs.top, path), *to = scratch_path(scratch, from);
    AUTO_FREE char *remote = repository_ask(&theirs, "config", "--get", "remote.origin.url");
    const Workspace outside = workspace_in(scratch, scratch->home), inside = workspace_in(scratch, to);

    int r = git(&outside, NULL, error, "clone", "--quiet", "--no-checkout", "--", from, to);
    /* The addresses of submodules may be relative to that, and a partial clone fetches from it. */
    if (r == 0 && remote)
        r = git(&inside, NULL, error, "config", "remote.origin.url", remote);
    return r ?: git(&inside, NULL, error, "checkout", "--quiet", "--detach", commit, "--");
}

/* From the user's own copy if that has the commit, and otherwise from where the project says. */
static int add_module(const Scratch *scratch, const char *entry, Error *error) {
    AUTO_FREE char *path = xstrndup(entry, strcspn(entry, "="));
    const char *commit = entry + strlen(path) + 1;
    const Repository module = repository_module(scratch->repository, path);

    if (repository_has(&module, commit))
        return clone_at(scratch, path, commit, error);

    AUTO_FREE char *theirs = path_join(module.top, path), *ours = scratch_path(scratch, theirs);
    AUTO_FREE char *parent = path_dirname(ours), *git_file = path_join(theirs, ".git");
    const Workspace workspace = workspace_in(scratch, parent);
    /* One that the user has never checked out is not needed to build. */
    if (access(theirs, F_OK) == 0 && access(git_file, F_OK) < 0)
        return 0;
    return git(&workspace, NULL, error, "submodule", "--quiet", "update", "--init", "--recursive", "--",
               ours);
}

static int copy_files(const Scratch *scratch, const Strv *files, const char *option, Error *error) {
    AUTO_FREE char *mirror = mirror_of(scratch);
    CLEANUP(strv_done) Strv command = { 0 };
    CLEANUP(buffer_done) Buffer said = { 0 };
    const Workspace workspace = workspace_in(scratch, "/");

    /* They keep their times, so that make finds the commit's files newer than any that was made from them. */
    strv_add_all(&command, "cp", "--parents", "--preserve=timestamps", option, "--target-directory", mirror,
                 "--");
    const size_t options = command.count;
    STRV_FOREACH (file, files) {
        AUTO_FREE char *ours = scratch_path(scratch, file);
        if (files == &scratch->carried.listed || access(ours, F_OK) < 0)
            strv_add(&command, file);
    }
    const int r = command.count > options
                      ? child_check(workspace_capture(&workspace, &command, &said, &said), "cp", error)
                      : 0;
    return r == -EIO
               ? error_set(error, r, "%.*s", (int) strcspn(buffer_text(&said), "\n"), buffer_text(&said))
               : r;
}

static int make_output(const Scratch *scratch, Error *error) {
    AUTO_FREE char *output = scratch_path(scratch, scratch->origin->source->path);
    ACT_AS(scratch->repository->owner);

    const int r = streq(scratch->origin->source->kind, "directory") ? directory_make(output, 0755) : 0;
    return r < 0 ? error_set(error, r, "cannot make %s: %m", output) : 0;
}

int scratch_check_out(const Scratch *scratch, const Point *point, Error *error) {
    CLEANUP(strv_done) Strv modules = point_modules(scratch->repository, point);

    scratch_clear(scratch);
    int r = clone_at(scratch, "", point->commit.name, error);
    STRV_FOREACH (module, &modules)
        r = r ?: add_module(scratch, module, error);
    r = r ?: copy_files(scratch, &scratch->carried.named, "--dereference", error);
    if (r == 0 && scratch->carried.takes_loose)
        r = copy_files(scratch, &scratch->carried.loose, "--dereference", error);
    r = r ?: copy_files(scratch, &scratch->carried.listed, "--remove-destination", error);
    return r ?: make_output(scratch, error);
}
