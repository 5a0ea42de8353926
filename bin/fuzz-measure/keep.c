#include "keep.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"
#include "state/layout.h"

#define REPORT_SIZE_MAX (512 * MIB)
#define INPUTS_SIZE_MAX (64 * MIB)

enum {
    FILES_MAX = 100000,
    BLOCKERS_MAX = 200,
};

typedef struct Copy {
    const Material *material;
    int directory;
    struct stat state; /* what root makes is to be its owner's */
    int64_t room, room_for_inputs;
} Copy;

/* Source is as secret as artifacts are: for the state's owner and group alone, whatever our umask. */
static int hand_over(const Copy *copy, int fd, mode_t mode) {
    if (geteuid() == 0 && fchown(fd, copy->state.st_uid, copy->state.st_gid) < 0)
        return negative_errno();
    return fchmod(fd, mode) < 0 ? negative_errno() : 0;
}

static int create(const Copy *copy, const char *name) {
    AUTO_CLOSE int fd = openat(copy->directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return (fd < 0 ? negative_errno() : hand_over(copy, fd, 0660)) ?: take_fd(&fd);
}

static int write_text(const Copy *copy, const char *name, const char *text) {
    AUTO_CLOSE int fd = create(copy, name);
    return fd < 0 ? fd : fd_write_all(fd, text, strlen(text));
}

/* Takes the file's size from *room. */
static int copy_file(const Copy *copy, int directory, const char *from, const char *name, int64_t *room) {
    AUTO_CLOSE int source = file_open_regular(directory, from);
    struct stat st;

    if (source < 0 || fstat(source, &st) < 0)
        return source < 0 ? source : negative_errno();
    if (st.st_size > MIN(*room, REPORT_FILE_SIZE_MAX))
        return -EFBIG;
    *room -= st.st_size;
    AUTO_CLOSE int fd = create(copy, name);
    return fd < 0 ? fd : fd_copy(source, fd);
}

static bool is_numbered(const char *name, const char *prefix, const char *suffix) {
    const char *rest = startswith(name, prefix);
    const size_t digits = rest ? strspn(rest, "0123456789") : 0;
    return digits > 0 && streq(rest + digits, suffix);
}

static bool is_copied_as_it_is(const char *name) {
    const int list = name_lookup(report_list_files, REPORT_LIST_COUNT, name);
    return (list >= 0 && list != REPORT_BLOCKERS) || streq(name, REPORT_LCOV) ||
           is_numbered(name, "lines-", ".json") || is_numbered(name, "source-", ".txt");
}

static int copy_files(Copy *copy, const CoverageReport *made, Error *error) {
    AUTO_FREE char *handle = xasprintf("/proc/self/fd/%d", made->fd);
    CLEANUP(closedirp) DIR *dir = opendir(handle);
    int64_t count = 0;

    if (!dir)
        return error_set(error, negative_errno(), "%m");
    for (const struct dirent *entry; (entry = readdir(dir));) {
        const char *name = entry->d_name;
        if (++count > FILES_MAX)
            return error_set(error, -EFBIG, "it has over %d files", FILES_MAX);
        const int r = is_copied_as_it_is(name) ? copy_file(copy, made->fd, name, name, &copy->room) : 0;
        if (r == -EBADFD)
            return error_set(error, r, "its %s is not a regular file", name);
        if (r < 0)
            return error_set(error, r, "%s: %m", name);
    }
    return 0;
}

/* An input that is not in the corpus yet stays with the report. Returns a path on this host, or NULL. */
static char *keep_input(Copy *copy, const json_t *blocker) {
    const Material *material = copy->material;
    const char *seen = json_get_text(blocker, "input"), *sha256 = json_get_text(blocker, "input_sha256");
    AUTO_FREE char *path = seen && sha256 ? material_locate(material, seen, sha256) : NULL;

    if (!path || !path_below(path, material->pending))
        return TAKE(path);
    AUTO_FREE char *name = xasprintf("input-%s", sha256);
    AUTO_FREE char *report = layout_coverage(material->config->state, material->target->name);
    const bool is_kept = faccessat(copy->directory, name, F_OK, 0) == 0 ||
                         copy_file(copy, AT_FDCWD, path, name, &copy->room_for_inputs) == 0;
    return is_kept ? path_join(report, name) : NULL;
}

static int copy_blockers(Copy *copy, const CoverageReport *made) {
    CLEANUP(buffer_done) Buffer lines = { 0 };
    AUTO_JSON json_t *blockers = NULL;

    const int r = coverage_report_rows(made, REPORT_BLOCKERS, BLOCKERS_MAX, &blockers);
    for (size_t i = 0; i < json_array_size(blockers); i++) {
        json_t *blocker = json_array_get(blockers, i);
        AUTO_FREE char *input = keep_input(copy, blocker);
        (void) json_object_del(blocker, "input");
        json_put_text(blocker, "input", input);
        AUTO_FREE char *line = json_format(blocker);
        buffer_printf(&lines, "%s\n", line);
    }
    return r ?: write_text(copy, report_list_files[REPORT_BLOCKERS], buffer_text(&lines));
}

/* Returns a descriptor. One that is there already may be another user's, and stays as it is. */
static int make_directory(const Copy *copy, const char *path) {
    const mode_t mask = umask(007);
    const bool is_new = mkdir(path, 0770) == 0;
    (void) umask(mask);

    AUTO_CLOSE int fd =
        is_new || errno == EEXIST ? open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (fd < 0)
        return negative_errno();
    return (is_new ? hand_over(copy, fd, 0770 | (copy->state.st_mode & S_ISGID)) : 0) ?: take_fd(&fd);
}

static int put_in_place(const Copy *copy, const char *path) {
    AUTO_FREE char *reports = path_join(copy->material->config->state, COVERAGE_REPORTS);
    AUTO_FREE char *old = xasprintf("%s.old", path);
    AUTO_CLOSE int parent = make_directory(copy, reports);
    const char *name = copy->material->target->name;

    if (parent < 0 || renameat2(AT_FDCWD, path, parent, name, RENAME_EXCHANGE) == 0)
        return MIN(parent, 0);
    /* It is the first, or the file system cannot exchange names. */
    (void) renameat(parent, name, AT_FDCWD, old);
    return renameat(AT_FDCWD, path, parent, name) < 0 ? negative_errno() : 0;
}

static int fill(Copy *copy, const CoverageReport *made, const json_t *summary, Error *error) {
    AUTO_FREE char *text = json_format(summary), *line = xasprintf("%s\n", text);

    int r = made->summary ? copy_files(copy, made, error) : 0;
    if (r < 0)
        return r;
    r = (made->summary ? copy_blockers(copy, made) : 0) ?: write_text(copy, REPORT_SUMMARY, line);
    return r < 0 ? error_set(error, r, "%m") : 0;
}

int keep_report(const Material *material, const CoverageReport *made, const json_t *summary,
                const char *scratch, Error *error) {
    AUTO_FREE char *path = path_join(scratch, "kept");
    AUTO_FREE char *place = layout_coverage(material->config->state, material->target->name);
    Copy copy = { .material = material, .room = REPORT_SIZE_MAX, .room_for_inputs = INPUTS_SIZE_MAX };

    AUTO_CLOSE int fd = copy.directory =
        stat(material->config->state, &copy.state) < 0 ? negative_errno() : make_directory(&copy, path);
    int r = fd < 0 ? error_set(error, fd, "%m") : fill(&copy, made, summary, error);
    if (r == 0 && (r = put_in_place(&copy, path)) < 0)
        error_format(error, r, "%m");
    return r < 0 ? error_set(error, r, "cannot keep the report in %s: %s", place, error->message) : 0;
}

/* A bare binary is a target for as long as the files of its last campaign are kept. In doubt, it is there. */
static bool is_gone(const Config *config, Db *db, const char *name) {
    CLEANUP(target_done) Target target = { 0 };
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    Error ignored;

    if (target_find(config, name, &target, &ignored) != -ENOENT)
        return false;
    const int r = campaign_get_by_target(db, name, &campaign);
    return r == -ENOENT || (r == 0 && state_is_final(campaign.state) &&
                            (!campaign.command || time_now() - campaign.ended_at > config->disk_keep));
}

void keep_prune(const Config *config, Db *db) {
    AUTO_FREE char *reports = path_join(config->state, COVERAGE_REPORTS);
    AUTO_CLOSE int fd = open(reports, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    AUTO_FREE char *handle = xasprintf("/proc/self/fd/%d", fd);
    CLEANUP(strv_done) Strv names = { 0 };

    if (fd >= 0)
        (void) directory_list(handle, &names);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(handle, name);
        const int r = is_gone(config, db, name) ? directory_remove(path) : 0;
        if (r < 0)
            log_warning("cannot remove %s/%s: %s", reports, name, strerror(-r));
    }
}
