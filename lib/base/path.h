/* Paths as strings; only path_absolute() and path_find_program() look at the system. Results are the caller's
 * to free. */
#pragma once

/* path if it is absolute, else dir/path; without ".", ".." or doubled and trailing slashes. */
char *path_join(const char *dir, const char *path);

/* The same from the current directory, or from / if that is gone. */
char *path_absolute(const char *path);

char *path_dirname(const char *path);
const char *path_basename(const char *path);

/* What is left of path below dir ("" for dir itself), or NULL if it lies elsewhere.
 * Both must be as path_join() leaves them. */
const char *path_below(const char *path, const char *dir);

/* The first executable of that name in the absolute directories of search, a list like PATH; or NULL. With
 * NULL for search, those are the system's usual ones. */
char *path_find_program(const char *name, const char *search);
