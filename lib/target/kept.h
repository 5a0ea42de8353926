/* The builds that fuzz-update(1) has kept of a target. Each is a directory STATE/builds/TARGET/NUMBER,
 * which counts once it has its record, and then never changes. A target's variants share one series of
 * numbers, so a number names one build of one variant. Campaigns run the highest of each variant. */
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

    /* Only if its source had a variant. The last three also need a commit. */
    char *variant;
    char *checkout;     /* the top of the git checkout */
    char *first_commit; /* the same in every clone of the repository */
    int64_t committed_at;
} KeptBuild;

typedef struct KeptList {
    KeptBuild *items; /* newest first */
    size_t count;
} KeptList;

/* The builds of all its variants. Passes over what cannot be read. */
KeptList kept_list(const char *state, const char *target);

/* The builds of one variant, or with NULL of a target that has none. */
KeptList kept_list_variant(const Config *config, const char *target, const char *variant);

/* The configured source that the build belongs to, or NULL. A source that has gained or lost its variant:
 * keeps its builds. */
const SourceConfig *kept_source(const Config *config, const KeptBuild *build);

/* The variant that the build counts for: that of its source or, if that is gone, the one it was made as. */
const char *kept_variant(const Config *config, const KeptBuild *build);

/* Whether the build's copy is the program of that target or variant. */
bool kept_is_run_by(const KeptBuild *build, const Target *target);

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
