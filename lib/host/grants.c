#include "host/grants.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/entries.h"
#include "runner/runner.h"
#include "target/variant.h"

/* A grant replaces an earlier one on the same file, so the order of the passes matters. */
typedef struct GrantSearch {
    Identity *identity;
    Strv roots;   /* the real paths of the sources' folders */
    Strv granted; /* what has a command already */
    Strv *commands;
} GrantSearch;

/* By the file's own permissions, whatever the directories above it allow. */
static bool is_denied(const GrantSearch *search, const char *path, int mode) {
    AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
    Error ignored;

    if (fd < 0 || identity_enter(search->identity, &ignored) < 0)
        return false;
    const bool denied = faccessat(fd, "", mode, AT_EMPTY_PATH | AT_EACCESS) < 0 && errno == EACCES;
    identity_leave(search->identity);
    return denied;
}

static void add_command(const GrantSearch *search, const char *words, const char *path) {
    AUTO_FREE char *quoted = text_shell_quote(path);
    AUTO_FREE char *command = xasprintf("%s %s", words, quoted);
    if (!strv_contains(search->commands, command))
        strv_add(search->commands, command);
}

/* The source's folder that holds path, or NULL. */
static const char *root_of(const GrantSearch *search, const char *path) {
    STRV_FOREACH (root, &search->roots)
        if (path_below(path, root))
            return root;
    return NULL;
}

/* Within a source's folder, one grant covers the whole folder, and whatever its next build makes. */
static void grant(GrantSearch *search, const char *path, const char *rights) {
    const char *user = search->identity->name, *root = root_of(search, path);
    const char *recursive = streq(rights, "rX") ? "-R " : "";
    AUTO_FREE char *words = root ? xasprintf("setfacl -R -m u:%s:rX,d:u:%s:rX", user, user)
                                 : xasprintf("setfacl %s-m u:%s:%s", recursive, user, rights);

    if (streq(rights, "x") && strv_contains(&search->granted, path))
        return;
    strv_add(&search->granted, root ?: path);
    add_command(search, words, root ?: path);
}

/* Checks each directory above path. It goes by real names, so that those behind a link are granted too. */
static void need_parents(GrantSearch *search, const char *path, int mode) {
    for (const char *slash = path; slash && (slash = strchr(slash + 1, '/'));) {
        AUTO_FREE char *named = xstrndup(path, (size_t) (slash - path));
        AUTO_FREE char *real = realpath(named, NULL);
        if (real && is_denied(search, real, mode))
            grant(search, real, mode & R_OK ? "rx" : "x");
    }
}

static void need_read(GrantSearch *search, const char *path) {
    AUTO_FREE char *real = path && path[0] == '/' ? realpath(path, NULL) : NULL;
    struct stat st;

    if (!real || stat(real, &st) < 0)
        return;
    need_parents(search, path, X_OK);
    need_parents(search, real, X_OK);
    if (is_denied(search, real, st.st_mode & S_IXUSR ? R_OK | X_OK : R_OK))
        grant(search, real, "rX");
}

/* folder is path, or its parent if one grant there serves all of a project's targets. */
static void need_write(const GrantSearch *search, const char *path, const char *folder) {
    AUTO_FREE char *existing = directory_nearest(path);
    const char *user = search->identity->name;
    struct stat st;

    const bool is_replaced = strv_contains(&search->granted, root_of(search, path) ?: "");
    if (!(is_replaced || is_denied(search, existing, W_OK | X_OK)) || stat(existing, &st) < 0)
        return;
    AUTO_FREE char *make = xasprintf("install -d -o %u -g %u", st.st_uid, st.st_gid);
    /* The last entry keeps what campaigns add open to the folder's owner. */
    AUTO_FREE char *allow = xasprintf("setfacl -R -m u:%s:rwX,d:u:%s:rwX,d:u:%u:rwX", user, user, st.st_uid);
    if (access(folder, F_OK) < 0)
        add_command(search, make, folder);
    add_command(search, allow, folder);
}

static void need_output(const GrantSearch *search, const Target *target, const char *path) {
    if (!path)
        return;
    AUTO_FREE char *parent = path_dirname(path);
    const char *root = root_of(search, parent);
    const bool is_shared = root && !streq(root, parent) && streq(path_basename(path), target->name);
    need_write(search, path, is_shared ? parent : path);
}

static void need_files(GrantSearch *search, const Target *target) {
    CLEANUP(strv_done) Strv paths = { 0 };

    for (size_t i = 0; i < target_variant_count(target); i++)
        runner_of(target)->list_files(target_variant_at(target, i), &paths);
    STRV_FOREACH (path, &paths)
        need_read(search, path);
}

void grants_find(Identity *identity, const Config *config, const TargetList *targets, Strv *commands) {
    GrantSearch search = { .identity = identity, .commands = commands };

    if (identity->kind != IDENTITY_OTHER)
        return;
    for (size_t i = 0; i < config->source_count; i++) {
        AUTO_FREE char *within = xasprintf("%s/.", config->sources[i].path);
        char *real = realpath(within, NULL);
        if (real)
            strv_take(&search.roots, real);
    }
    /* bwrap opens, for reading, each directory above one that a target may write. */
    for (size_t i = 0; i < targets->count; i++)
        if (runner_of(&targets->items[i])->runs_as_caller) {
            const int mode = targets->items[i].settings.sandbox ? R_OK | X_OK : X_OK;
            need_parents(&search, config->state, mode);
            need_parents(&search, targets->items[i].corpus, mode);
        }
    need_read(&search, config->path);
    for (size_t i = 0; i < config->source_count; i++)
        need_read(&search, config->sources[i].path);
    for (size_t i = 0; i < targets->count; i++)
        need_files(&search, &targets->items[i]);
    for (size_t i = 0; i < targets->count; i++) {
        need_output(&search, &targets->items[i], targets->items[i].corpus);
        need_output(&search, &targets->items[i], targets->items[i].mirror);
        need_output(&search, &targets->items[i], targets->items[i].artifacts);
    }
    strv_done(&search.granted);
    strv_done(&search.roots);
}
