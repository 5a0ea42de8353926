#include "campaign/resolve.h"

#include <fcntl.h>

#include "budget/budget.h"

static int target_of_command(const Config *config, const Strv *words, Target *ret_target, Error *error) {
    AUTO_CLOSE int here = open(".", O_PATH | O_CLOEXEC);
    const Strv command = { words->items + 1, words->count - 1 };

    /* If the directory is gone, an absolute path may still do. */
    (void) !chdir(words->items[0]);
    const int r = target_from_command(config, &command, ret_target, error);
    (void) !fchdir(here);
    return r;
}

int campaign_resolve(const Config *config, Db *db, const char *word, Campaign *campaign, Target *ret_target,
                     Error *error) {
    return campaign_resolve_build(config, db, word, 0, campaign, ret_target, error);
}

int campaign_resolve_build(const Config *config, Db *db, const char *word, int64_t build, Campaign *campaign,
                           Target *ret_target, Error *error) {
    CLEANUP(target_done) Target target = { 0 };
    CLEANUP(strv_done) Strv words = { 0 };
    const bool is_name = target_name_is_valid(word);

    int r = is_name ? target_find_build(config, word, build, &target, error) : -ENOENT;
    if (r < 0) {
        const int found = campaign_get_by_word(db, word, campaign);
        if (is_name && (found < 0 || !campaign->command))
            return r;
        if (found < 0)
            return error_set(error, found, "%s", db_message(db));
        campaign_command(campaign, &words);
        r = words.count > 0 ? target_of_command(config, &words, &target, error)
                            : target_find_build(config, campaign->target, build, &target, error);
    }
    if (r < 0 || (target.problem && build != BUILD_OF_CALLER))
        return r < 0 ? r : error_set(error, -EINVAL, "%s", target.problem);

    CLEANUP(settings_done) Settings overrides =
        campaign->id > 0 ? campaign_overrides(campaign) : settings_empty();
    budget_apply_to_variants(config, &overrides, &target);
    *ret_target = target;
    target = (Target){ 0 };
    return 0;
}
