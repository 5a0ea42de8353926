/* The user's checkout and its submodules, which are only ever read. */
#pragma once

#include "base/user.h"
#include "build/checkout.h"

typedef struct Repository {
    const char *top;
    const char *path; /* of the submodule below top; "" for the checkout itself */
    Owner owner;
} Repository;

/* What is built: a commit of the checkout, perhaps with submodules at other commits than it names. */
typedef struct Point {
    Commit commit;
    Strv pins; /* PATH=COMMIT */
} Point;

void point_done(Point *point);
Point point_of(const char *commit);
Point point_copy(const Point *point);

/* A word that stands for it alone, for the caller to free. */
char *point_name(const Point *point);

/* As git_answer(), there. */
char *repository_answer(const Repository *repository, const char *const *arguments);
#define repository_ask(repository, ...)                                                                      \
    repository_answer(repository, (const char *const[]){ __VA_ARGS__, NULL })

/* The same as a list of lines. */
Strv repository_lines(const Repository *repository, const char *const *arguments);
#define repository_list(repository, ...)                                                                     \
    repository_lines(repository, (const char *const[]){ __VA_ARGS__, NULL })

/* The commit that a revision names, or NULL if there is none. It takes NULL, and ignores "-dirty". */
char *repository_commit(const Repository *repository, const char *revision);

bool repository_is_ancestor(const Repository *repository, const char *ancestor, const char *commit);
char *repository_subject(const Repository *repository, const char *commit);

/* The submodule of repository at path, from the top. Whether the user has it is not checked. */
Repository repository_module(const Repository *repository, const char *path);
bool repository_has(const Repository *repository, const char *commit);

/* The next three take the checkout itself. */

/* PATH=COMMIT for each submodule, a parent before those within it. Those within one that the user lacks are
 * left out. */
Strv point_modules(const Repository *repository, const Point *point);

/* The contents of the source file that a report calls file, or NULL. *ret_path is then its path from the top.
 */
char *point_read_source(const Repository *repository, const Point *point, const char *file, char **ret_path);

bool point_has_word(const Repository *repository, const Point *point, const char *word);
