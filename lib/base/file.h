/* Whole files and directories. Each function returns 0 or a negative errno. */
#pragma once

#include <dirent.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/strv.h"

DEFINE_CLEANUP(DIR *, closedir)

/* Writes everything, across short writes and signals. */
int fd_write_all(int fd, const void *data, size_t size);

/* Writes the rest of the regular file from. */
int fd_copy(int from, int to);

/* Appends the rest of fd, or the whole of path, to out. -EFBIG if that is more than limit bytes. */
int fd_read_all(int fd, size_t limit, Buffer *out);
int file_read(const char *path, size_t limit, Buffer *out);

/* Returns a descriptor from which a copy of data can be read, such as by a child. */
int fd_of_data(const void *data, size_t size);

/* Opens name in dir_fd for reading, where a target may have put anything: -EBADFD unless it is a
 * regular file. Follows no link and waits for no FIFO. Returns the descriptor. */
int file_open_regular(int dir_fd, const char *name);

/* Replaces path with data, at exactly that mode. A reader sees the old contents or the new, never a mixture,
 * and writers of one path wait for each other. On failure the old file is intact. The temporary is PATH.tmp,
 * which node_exporter ignores, and which the next call reuses after a kill. Nothing is synced. */
int file_replace(const char *path, const void *data, size_t size, mode_t mode);

/* A number that differs once path has been written or replaced; 0 if there is no such file. */
int64_t file_changed_at(const char *path);

/* Whether path has been removed since fd was opened from it, or names another file by now. */
bool file_is_gone(int fd, const char *path);

/* Syncs a regular file and the directory that names it. */
int file_sync(const char *path);

/* Gives the finished file at scratch, which is open as fd, the name path. Even after a power cut, path is the
 * old file or the whole new one. */
int file_commit(int fd, const char *scratch, const char *path);

/* Adds the names in a directory, unsorted, and without "." and "..". */
int directory_list(const char *path, Strv *names);

/* How many names that gives; 0 if the directory cannot be read. */
size_t directory_count(const char *path);

/* Makes a directory and its missing parents, each synced into its own parent. */
int directory_make(const char *path, mode_t mode);

/* path, which is absolute, if it exists; otherwise the nearest directory above it that does. A path that we
 * may not look at counts as existing. The caller frees it. */
char *directory_nearest(const char *path);

/* Whether we could write in the directory once directory_make() had run. Makes nothing. */
int directory_check(const char *path);

/* Removes path and all below it, even what was made read-only. Follows no link. A missing path is
 * no error. */
int directory_remove(const char *path);
