/* Adding builds to those that are kept, and removing them. */
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/fsuid.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "db/bug.h"
#include "digest/digest.h"
#include "docker/docker.h"
#include "process/spawn.h"
#include "runner/runner.h"
#include "update.h"

enum {
    /* The one before the newest is where a new bug's input is expected to pass. */
    ALWAYS_KEPT = 2,
    /* fuzz-exec's, and a shell's, for a program that does not start. */
    STATUS_CANNOT_RUN = 125,
    STATUS_NOT_FOUND = 127,
};

/* A link in the project must not make root copy what its owner could not read. */
static int open_as_owner(const Work *work, const char *path) {
    struct stat owner;
    if (stat(work->folder, &owner) < 0)
        return negative_errno();

    const gid_t group = (gid_t) setfsgid(owner.st_gid);
    const uid_t user = (uid_t) setfsuid(owner.st_uid);
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC),
              r = fd < 0 ? negative_errno() : fd;
    (void) setfsuid(user);
    (void) setfsgid(group);
    return r;
}

static int copy_file(const Work *work, const char *from, const char *to) {
    AUTO_CLOSE int in = open_as_owner(work, from);
    struct stat st;

    if (in < 0 || fstat(in, &st) < 0 || !S_ISREG(st.st_mode))
        return in < 0 ? in : -EBADFD;
    AUTO_CLOSE int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (out < 0)
        return negative_errno();
    const int r = fd_copy(in, out);
    return r ?: fchmod(out, st.st_mode & 0111 ? 0755 : 0644) < 0 || fsync(out) < 0 ? negative_errno() : 0;
}

/* What a build replaces, and the program needs: itself, its OSS-Fuzz files, its replayer and libraries. */
static bool is_part(const Target *target, const char *path) {
    const char *name = path_basename(path), *rest = startswith(path, target->command.items[0]);
    return (rest && (rest[0] == '\0' || streq(rest, ".options") || streq(rest, "_seed_corpus.zip"))) ||
           strv_contains(&target->replayer, path) || fnmatch("*.@(dict|so|so.*)", name, FNM_EXTMATCH) == 0;
}

/* The rest stays the project's, and is reached by links. */
static int copy_directory(Work *work, const Target *target, const char *from, const char *to) {
    CLEANUP(closedirp) DIR *dir = opendir(from);
    int r = dir ? directory_make(to, 0775) : negative_errno();

    if (r < 0)
        return error_set(&work->error, r, "cannot copy %s to %s: %m", from, to);
    for (const struct dirent *entry; (entry = readdir(dir));) {
        AUTO_FREE char *theirs = path_join(from, entry->d_name), *ours = path_join(to, entry->d_name);
        if (entry->d_name[0] == '.' || (entry->d_type == DT_DIR && streq(entry->d_name, "lib")))
            continue;
        r = is_part(target, theirs) ? copy_file(work, theirs, ours) : -EBADFD;
        if (r == -EBADFD || r == -ENOENT)
            r = symlink(theirs, ours) < 0 ? negative_errno() : 0;
        if (r < 0)
            return error_set(&work->error, r, "cannot copy %s to %s: %m", theirs, to);
    }
    return 0;
}

static int copy_program(Work *work, const Target *target, const char *scratch) {
    AUTO_FREE char *from = path_dirname(target->command.items[0]), *to = path_join(scratch, KEPT_FILES);
    AUTO_FREE char *their_libraries = path_join(from, "lib"), *our_libraries = path_join(to, "lib");
    struct stat st;

    const int r = copy_directory(work, target, from, to);
    if (r < 0 || lstat(their_libraries, &st) < 0 || !S_ISDIR(st.st_mode))
        return r;
    return copy_directory(work, target, their_libraries, our_libraries);
}

/* A tag of ours keeps an image from being pruned. Like a container's name, it tells state directories apart.
 */
static char *image_tag(const Config *config, const char *target, int64_t number) {
    AUTO_FREE char *name = docker_container_name(config, target, "build");
    char sha1[SHA1_HEX_SIZE + 1];

    digest_sha1(name, strlen(name), sha1);
    return xasprintf("fuzzpipe-%.12s:%.100s.%" PRId64, sha1, target, number);
}

static int tag_image(Work *work, const char *digest, const char *tag) {
    CLEANUP(strv_done) Strv argv = docker_argv(&work->update->config, "tag", digest, tag);
    return docker_call(&work->update->config, &argv, NULL, &work->error);
}

static int identify(Work *work, const Target *target, char **ret_digest) {
    char sha256[SHA256_HEX_SIZE + 1];

    if (target->runner == RUNNER_DOCKER)
        return docker_runner.identify(&work->update->config, target, ret_digest, &work->error);
    const int r = digest_file(target->command.items[0], sha256);
    if (r < 0)
        return error_set(&work->error, r, "cannot read %s: %m", target->command.items[0]);
    *ret_digest = xasprintf("sha256:%s", sha256);
    return 0;
}

static int commit(Work *work, const Target *target, const KeptBuild *build, const char *scratch) {
    const Config *config = &work->update->config;
    AUTO_FREE char *directory = kept_directory(config->state, target->name, build->number);
    AUTO_FREE char *tag = image_tag(config, target->name, build->number);
    AUTO_FREE char *path = path_join(scratch, KEPT_RECORD), *record = kept_record(build);

    int r = directory_remove(scratch) ?: directory_remove(directory) ?: directory_make(scratch, 0775);
    if (r < 0)
        return error_set(&work->error, r, "cannot make %s: %m", scratch);
    r = build->program ? copy_program(work, target, scratch) : tag_image(work, build->digest, tag);
    if (r < 0)
        return r;
    r = file_replace(path, record, strlen(record), 0664) ?: file_sync(path);
    if (r == 0 && rename(scratch, directory) < 0)
        r = negative_errno();
    return r < 0 ? error_set(&work->error, r, "cannot write %s: %m", directory) : 0;
}

int keep_add(Work *work, const Target *target, const char *revision) {
    const char *state = work->update->config.state;
    CLEANUP(kept_list_done) KeptList kept = kept_list(state, target->name);
    AUTO_FREE char *scratch = kept_path(state, target->name, "next");
    AUTO_FREE char *digest = NULL, *own_revision = xstrdup(revision);
    const KeptBuild *last = kept.count > 0 ? &kept.items[0] : NULL;

    int r = identify(work, target, &digest);
    if (r < 0)
        return r;
    if (last && !work->update->force && streq(last->digest, digest) &&
        streq(last->source, work->source->path) && streq(last->revision ?: "", revision ?: ""))
        return false;

    r = commit(work, target,
               &(KeptBuild){ .number = last ? last->number + 1 : 1,
                             .source = work->source->path,
                             .revision = own_revision,
                             .digest = digest,
                             .program = target->runner == RUNNER_NATIVE ? target->command.items[0] : NULL },
               scratch);
    (void) directory_remove(scratch);
    return r < 0 ? r : true;
}

static void remove_build(const Update *update, const char *target, const KeptBuild *build) {
    AUTO_FREE char *directory = kept_directory(update->config.state, target, build->number);
    AUTO_FREE char *record = path_join(directory, KEPT_RECORD);
    AUTO_FREE char *tag = image_tag(&update->config, target, build->number);
    CLEANUP(strv_done) Strv argv = docker_argv(&update->config, "rmi", tag);
    Error error;

    /* A container may still be using it; the next update tries again. */
    const int r = build->program ? 0 : docker_call(&update->config, &argv, NULL, &error);
    if (r < 0 && r != -ENOENT)
        return;
    (void) unlink(record);
    (void) directory_remove(directory);
}

int keep_verify(Work *work, const Target *target) {
    const Update *update = work->update;
    CLEANUP(kept_list_done) KeptList kept = kept_list(update->config.state, target->name);
    CLEANUP(strv_done) Strv command = { 0 };
    CLEANUP(buffer_done) Buffer said = { 0 };

    strv_take(&command, process_sibling("fuzz-exec"));
    cli_config_forward(&(ConfigChoice){ update->config.path, update->config.scope }, &command);
    strv_add_all(&command, target->name, "/dev/null");
    /* With nothing to fall back on, the campaign's own start says more. */
    const int status = kept.count < 2 || streq(target->engine, "command")
                           ? 0
                           : step_capture(work, update->config.state, &command, &said);
    if (status < STATUS_CANNOT_RUN || status > STATUS_NOT_FOUND)
        return 0;

    buffer_append(&work->log, buffer_text(&said), said.size);
    if (target->runner == RUNNER_DOCKER)
        (void) tag_image(work, kept.items[1].digest, target->container.image);
    AUTO_FREE char *directory = kept_directory(update->config.state, target->name, kept.items[0].number);
    remove_build(update, target->name, &kept.items[0]);
    (void) directory_remove(directory);
    return error_set(&work->error, -ENOEXEC, "the new build of %s does not start", target->name);
}

void keep_prune(Update *update, const char *target, bool retired) {
    CLEANUP(kept_list_done) KeptList kept = kept_list(update->config.state, target);
    CLEANUP(bug_list_done) BugList bugs = { 0 };
    CLEANUP(strv_done) Strv needed = { 0 };

    if (bug_list(update->db, target, NULL, &bugs) < 0)
        return;
    LIST_FOREACH (bug, &bugs)
        if (bug->revision && (bug->status == BUG_NEW || bug->status == BUG_REPORTED))
            strv_add(&needed, bug->revision);
    for (size_t i = retired ? 0 : ALWAYS_KEPT; i < kept.count; i++)
        if (retired || !strv_contains(&needed, kept.items[i].revision ?: ""))
            remove_build(update, target, &kept.items[i]);
}
