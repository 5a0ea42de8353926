/* The artifacts on disk that the database does not know. */
#include <inttypes.h>

#include "artifact/artifact.h"
#include "base/file.h"
#include "base/path.h"
#include "base/target-name.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "db/campaign.h"
#include "db/crash.h"
#include "state/layout.h"
#include "verbs.h"

typedef struct Search {
    Db *db;
    int64_t seen;
    int64_t recorded;
} Search;

/* owner has the campaign or the target. One that an engine is still writing is left to its recorder. */
static int record_directory(Search *search, const char *directory, NewCrash owner) {
    CLEANUP(closedirp) DIR *dir = opendir(directory);
    int r = 0;

    for (const struct dirent *entry; r >= 0 && dir && (entry = readdir(dir));) {
        AUTO_FREE char *path = path_join(directory, entry->d_name);
        Artifact artifact;
        struct stat st;

        show_progress("looking for artifacts", ++search->seen);
        if (lstat(path, &st) < 0 || !S_ISREG(st.st_mode) ||
            (r = crash_path_is_known(search->db, path, st.st_size)) != 0 ||
            artifact_examine(dirfd(dir), directory, entry->d_name, false, &artifact) <= 0)
            continue;
        NewCrash crash = owner;
        crash.path = path;
        crash.kind = artifact.kind;
        crash.sha256 = artifact.sha256;
        crash.size = artifact.size;
        crash.time = st.st_mtime * SECOND;
        r = crash_record(search->db, &crash);
        search->recorded += r > 0;
    }
    return MIN(r, 0);
}

/* The artifacts of a campaign whose row is lost are recorded for its target. */
static int record_campaign(Search *search, int64_t id) {
    const char *state = db_state(search->db);
    AUTO_FREE char *directory = layout_campaign(state, id, CAMPAIGN_ARTIFACTS);
    AUTO_FREE char *note = layout_campaign(state, id, CAMPAIGN_TARGET);
    CLEANUP(buffer_done) Buffer target = { 0 };

    const int r = campaign_exists(search->db, id);
    if (r != -ENOENT)
        return r ?: record_directory(search, directory, (NewCrash){ .campaign_id = id });
    /* No launcher will come to remove it. */
    AUTO_FREE char *tmp = layout_campaign(state, id, CAMPAIGN_TMP);
    (void) directory_remove(tmp);
    if (file_read(note, KIB, &target) == 0 && target_name_is_valid(buffer_text(&target)))
        return record_directory(search, directory,
                                (NewCrash){ .campaign_id = ABSENT, .target = target.data });

    AUTO_FREE char *quoted = text_shell_quote(directory);
    if (directory_count(directory) > 0)
        log_warning("the target of campaign %" PRId64
                    " is not known; run: crashwatch --once %s | campaign-db ingest --target TARGET",
                    id, quoted);
    return 0;
}

int record_artifacts(const char *state, Error *error) {
    AUTO_FREE char *campaigns = path_join(state, CAMPAIGNS), *findings = path_join(state, FINDINGS);
    CLEANUP(strv_done) Strv ids = { 0 }, targets = { 0 };
    AUTO_DB Db *db = NULL;
    int64_t id;

    int r = db_open(state, DB_WRITE, &db, error);
    if (r < 0)
        return r;
    Search search = { .db = db };
    (void) directory_list(campaigns, &ids);
    (void) directory_list(findings, &targets);
    STRV_FOREACH (name, &ids)
        if (r == 0 && parse_integer(name, 1, INT64_MAX, &id) == 0)
            r = record_campaign(&search, id);
    STRV_FOREACH (target, &targets) {
        AUTO_FREE char *directory = path_join(findings, target);
        if (r == 0 && target_name_is_valid(target))
            r = record_directory(&search, directory, (NewCrash){ .campaign_id = ABSENT, .target = target });
    }
    cli_progress(NULL);
    if (r < 0)
        return error_set(error, r, "%s", db_message(db));
    output_line("Recorded %" PRId64 " artifact%s that the database lacked.", search.recorded,
                search.recorded == 1 ? "" : "s");
    return 0;
}
