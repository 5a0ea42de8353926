/* The builds that fuzz-update(1) has kept of a target. Each is a directory STATE/builds/TARGET/NUMBER,
 * which counts once it has its record, and then never changes. The highest number is the one that campaigns
 * run. */
#pragma once

#include "target/target.h"

#define KEPT_BUILDS "builds"     /* in the state directory */
#define KEPT_RECORD "build.json" /* in a build's directory */
#define KEPT_TRIAL ".trial.json" /* its name until the build has been seen to start */
#define KEPT_FILES "files"       /* there too: a native program, and what lay beside it */

typedef struct KeptBuild {
    int64_t number;
    char *source;   /* the path of the source that it came from */
    char *revision; /* or NULL */
    char *digest;   /* sha256:HEX, of the program or the image */
    char *program;  /* the absolute path of our copy; NULL for an image */
} KeptBuild;

typedef struct KeptList {
    KeptBuild *items; /* newest first */
    size_t count;
} KeptList;

/* Passes over what cannot be read. */
KeptList kept_list(const char *state, const char *target);

/* Only the build of that number, which may be on trial; or none. */
KeptList kept_find(const char *state, const char *target, int64_t number);
void kept_list_done(KeptList *list);

/* Adds the names of the targets that have a directory of builds. */
void kept_targets(const char *state, Strv *names);

/* STATE/builds/TARGET/name, and the same for a build. The caller frees them. */
char *kept_path(const char *state, const char *target, const char *name);
char *kept_directory(const char *state, const char *target, int64_t number);

/* The contents of KEPT_RECORD. program is only a file's name there. */
char *kept_record(const KeptBuild *build);

/* The revision of the newest build with that program or, for an image, that digest; or NULL. */
char *kept_revision(const char *state, const char *target, const char *program, const char *digest);
