#include "shelf.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "budget/budget.h"
#include "cli/cli.h"
#include "docker/docker.h"
#include "target/kept.h"

#define RECORD ".built.json"
#define IMAGES ".images"

/* A build may have failed for a reason that passes, such as the network. */
#define FAILURE_LIFE DAY

enum {
    FOLDERS_MAX = 40,
    LOOK_INTERVAL_MSEC = 200,
};

void built_done(Built *built) {
    free(built->program);
    free(built->image);
    free(built->failure);
    *built = (Built){ 0 };
}

int shelf_open(Shelf *shelf, const Config *config, int signals, Error *error) {
    *shelf = (Shelf){ .config = config,
                      .directory = path_join(config->state, KEPT_BUILDS "/.bisect"),
                      .lock = -1,
                      .failures_since = time_now() - FAILURE_LIFE };

    int r = owner_find(config->state, &shelf->owner);
    if (r < 0)
        return error_set(error, r, "cannot tell who owns %s: %m", config->state);
    (void) !setgroups(0, NULL);
    ACT_AS(shelf->owner);
    r = directory_make(shelf->directory, 0775);
    if (r < 0 || (shelf->lock = open(shelf->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return error_set(error, r ?: negative_errno(), "cannot write in %s: %m", shelf->directory);
    for (bool logged = false; flock(shelf->lock, LOCK_EX | LOCK_NB) < 0; logged = true) {
        if (!logged)
            log_info("waiting for another bisection to end");
        if (signals_wait_stop(signals, LOOK_INTERVAL_MSEC))
            return error_set(error, -ECANCELED, "stopped by a signal");
    }
    return 0;
}

void shelf_done(Shelf *shelf) {
    if (shelf->directory)
        closep(&shelf->lock);
    str_replace(&shelf->directory, NULL);
}

char *shelf_path(const Shelf *shelf, const char *name) {
    return path_join(shelf->directory, name);
}

int shelf_write(const Shelf *shelf, const char *name, const void *data, size_t size, Error *error) {
    AUTO_FREE char *path = shelf_path(shelf, name);
    ACT_AS(shelf->owner);

    const int r = file_replace(path, data, size, 0660) ?: file_sync(path);
    return r < 0 ? error_set(error, r, "cannot write %s: %m", path) : 0;
}

static void remove_entry(const Shelf *shelf, const char *path) {
    AUTO_FREE char *list = path_join(path, IMAGES);
    CLEANUP(buffer_done) Buffer text = { 0 };
    CLEANUP(strv_done) Strv images = { 0 };
    Error ignored;

    (void) file_read(list, MIB, &text);
    json_parse_strv(text.data, &images);
    CLEANUP(strv_done) Strv argv = docker_argv(shelf->config, "rmi", "--");
    STRV_FOREACH (image, &images)
        if (startswith(image, SHELF_IMAGE_PREFIX))
            strv_add(&argv, image);
    if (images.count > 0)
        (void) docker_call(shelf->config, &argv, NULL, &ignored);
    ACT_AS(shelf->owner);
    (void) directory_remove(path);
}

/* Removes what was used longest ago, until the rest is few and recent, and the disk has twice its reserve. */
static void make_room(const Shelf *shelf) {
    const Config *config = shelf->config;
    CLEANUP(strv_done) Strv names = { 0 }, folders = { 0 };
    struct stat st;

    (void) directory_list(shelf->directory, &names);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = shelf_path(shelf, name);
        if (lstat(path, &st) < 0)
            continue;
        const int64_t used_at = st.st_mtim.tv_sec * SECOND + st.st_mtim.tv_nsec / 1000;
        if (time_now() - used_at > config->disk_keep)
            remove_entry(shelf, path);
        else if (S_ISDIR(st.st_mode))
            strv_addf(&folders, "%s %s", time_format(used_at).text, path);
    }
    strv_sort(&folders);
    for (size_t i = 0; i < folders.count; i++)
        if (folders.count - i >= FOLDERS_MAX || disk_free(shelf->directory) < 2 * config->disk_reserve)
            remove_entry(shelf, strchr(folders.items[i], ' ') + 1);
}

static int make_folder(const Shelf *shelf, const char *path, Error *error) {
    ACT_AS(shelf->owner);
    const int r = directory_make(path, 0775);
    return r < 0 ? error_set(error, r, "cannot make %s: %m", path) : 0;
}

int shelf_begin(const Shelf *shelf, const char *folder, const Strv *images, Error *error) {
    AUTO_FREE char *path = shelf_path(shelf, folder), *list = path_join(folder, IMAGES);
    AUTO_FREE char *text = json_format_strv(images);

    make_room(shelf);
    const int r = make_folder(shelf, path, error);
    return r < 0 || images->count == 0 ? r : shelf_write(shelf, list, text, strlen(text), error);
}

int shelf_put(const Shelf *shelf, const char *folder, const char *name, const Built *built,
              const Copier *copier, const Target *target, Error *error) {
    AUTO_FREE char *entry = path_join(folder, name), *path = shelf_path(shelf, entry),
                   *file = path_join(entry, RECORD);
    AUTO_JSON json_t *record = must_have(json_object());
    ACT_AS(shelf->owner);

    json_put_text(record, "program", built->program ? path_basename(built->program) : NULL);
    json_put_text(record, "image", built->image);
    json_put_text(record, "failure", built->failure);
    json_put_time(record, "time", time_now());
    AUTO_FREE char *text = json_format(record);

    (void) directory_remove(path);
    int r = make_folder(shelf, path, error);
    if (r == 0 && built->program)
        r = copy_program(copier, target, path);
    return r ?: shelf_write(shelf, file, text, strlen(text), error);
}

bool shelf_get(const Shelf *shelf, const char *folder, const char *name, Built *ret_built) {
    AUTO_FREE char *home = shelf_path(shelf, folder), *file = xasprintf("%s/%s/" RECORD, home, name);
    ACT_AS(shelf->owner);
    AUTO_JSON json_t *record = json_load_file(file, 0, NULL);
    const char *program = json_get_text(record, "program"), *failure = json_get_text(record, "failure");

    if (!record || (failure && json_get_time(record, "time") < shelf->failures_since))
        return false;
    if (!ret_built)
        return true;
    (void) utimensat(AT_FDCWD, home, NULL, AT_SYMLINK_NOFOLLOW);
    *ret_built = (Built){
        .program = program ? xasprintf("%s/%s/" KEPT_FILES "/%s", home, name, path_basename(program)) : NULL,
        .image = xstrdup(json_get_text(record, "image")),
        .failure = xstrdup(failure),
    };
    return true;
}
