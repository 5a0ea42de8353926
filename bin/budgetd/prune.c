#include "base/file.h"
#include "budgetd.h"
#include "db/attempt.h"
#include "db/change.h"
#include "db/notice.h"
#include "state/layout.h"

enum {
    /* Few enough that an admission never waits long for us. */
    CAMPAIGNS_AT_ONCE = 50,
    LATEST_CHANGES = 10,
};

static void remove_files(const char *state, int64_t id) {
    static const char *const bulk[] = {
        CAMPAIGN_LOG,  CAMPAIGN_OLD_LOG, CAMPAIGN_TOTALS,  CAMPAIGN_TMP,
        CAMPAIGN_BELL, CAMPAIGN_WORK,    CAMPAIGN_REPORTS, CAMPAIGN_DICTIONARY
    };
    AUTO_FREE char *artifacts = layout_campaign(state, id, CAMPAIGN_ARTIFACTS);
    AUTO_FREE char *target = layout_campaign(state, id, CAMPAIGN_TARGET);
    AUTO_FREE char *directory = layout_campaign(state, id, "");

    for (size_t i = 0; i < ARRAY_SIZE(bulk); i++) {
        AUTO_FREE char *path = layout_campaign(state, id, bulk[i]);
        (void) directory_remove(path);
    }
    if (rmdir(artifacts) == 0 || errno == ENOENT) {
        (void) unlink(target);
        (void) rmdir(directory);
    }
}

static int prune_rows(Db *db, int64_t id) {
    int r = attempt_prune(db, id);
    if (r == 0)
        r = change_prune(db, id, LATEST_CHANGES);
    return r < 0 ? r : campaign_set_pruned(db, id);
}

int prune(const Daemon *daemon) {
    CLEANUP(campaign_list_done) CampaignList old = { 0 };
    Db *db = daemon->db;

    const int64_t before = time_now() - daemon->config.disk_keep;
    int r = notice_prune(db, before) ?: campaign_list_prunable(db, before, CAMPAIGNS_AT_ONCE, &old);
    if (r < 0 || old.count == 0)
        return r;
    LIST_FOREACH (campaign, &old)
        remove_files(daemon->config.state, campaign->id);

    r = db_begin(db, TRANSACTION_LIGHT);
    LIST_FOREACH (campaign, &old)
        if (r == 0)
            r = prune_rows(db, campaign->id);
    return db_end(db, r);
}
