/* Whether the targets can be reached, and can start. */
#include "base/file.h"
#include "base/text.h"
#include "budget/budget.h"
#include "config/entries.h"
#include "doctor.h"
#include "host/grants.h"
#include "state/layout.h"

void check_access(Doctor *doctor) {
    Identity *identity = &doctor->identity;
    CLEANUP(strv_done) Strv commands = { 0 };

    grants_find(identity, &doctor->config, &doctor->targets, &commands);
    AUTO_FREE char *joined = strv_join(&commands, " && ");
    AUTO_FREE char *cure = xasprintf("as root, run: %s", joined);
    if (commands.count > 0)
        report(doctor, HEALTH_FAILED, cure, "the user %s cannot reach all that the targets need",
               identity->name);
    else if (identity->kind == IDENTITY_UNREACHABLE)
        report(doctor, HEALTH_WARNING, "run 'fuzzctl doctor' as root",
               "campaigns run as the user " IDENTITY_SYSTEM ", but these checks as %s", identity->name);
    else if (identity->kind == IDENTITY_OTHER)
        report(doctor, HEALTH_OK, NULL, "the user %s, who runs the units, can reach the targets",
               identity->name);
    else
        report(doctor, HEALTH_SKIPPED, NULL, "campaigns run as you");
}

static void check_writable(Doctor *doctor, Health health, const char *path, const char *cure) {
    const int r = path ? directory_check(path) : 0;
    if (r < 0)
        report(doctor, health, cure, "the user %s cannot write in %s: %s", doctor->identity.name, path,
               strerror(-r));
}

/* Each directory that a campaign of the target writes. */
static void check_outputs(Doctor *doctor, const Config *config, const Target *target) {
    AUTO_FREE char *own_corpus = layout_corpus(config->state, target->name);

    check_writable(doctor, HEALTH_FAILED, target->corpus,
                   "give that user access, or set corpus: for the target");
    check_writable(doctor, HEALTH_WARNING, target->mirror,
                   "give that user access, or the project gets no artifacts");
    for (const Target *variant = target; variant; variant = variant_after(target, variant))
        check_writable(doctor, HEALTH_FAILED, variant->artifacts,
                       "give that user access, or set artifacts: for the target");
    /* Otherwise the check of the state tells. */
    if (!target->corpus && directory_check(config->state) == 0)
        check_writable(doctor, HEALTH_FAILED, own_corpus, "give that user access");
}

static void check_live_artifacts(Doctor *doctor, const Config *config) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    AUTO_DB Db *db = NULL;

    if (directory_check(config->state) == 0 && db_open(config->state, DB_READ, &db, &(Error){ "" }) == 0)
        (void) campaign_list_live(db, &live);
    LIST_FOREACH (campaign, &live) {
        AUTO_FREE char *artifacts = layout_campaign(config->state, campaign->id, CAMPAIGN_ARTIFACTS);
        check_writable(doctor, HEALTH_FAILED, artifacts, "give that user access");
    }
}

static void check_target(Doctor *doctor, const Config *config, const Target *target) {
    const Settings nothing = settings_empty();
    CLEANUP(settings_done) Settings settings = settings_empty();
    Error error;

    settings_overlay(&settings, &target->settings);
    budget_apply_overrides(config, &nothing, &settings);
    if (target->problem)
        report_error(doctor, HEALTH_FAILED, target->problem);
    else if (target_check_pinned(target, &error) < 0 ||
             budget_check(config, target->name, &settings, &error) < 0)
        report_error(doctor, HEALTH_FAILED, error.message);
    else
        check_outputs(doctor, config, target);
}

/* Reads it all again, as a launcher would. */
void check_targets(Doctor *doctor) {
    CLEANUP(config_done) Config config = { 0 };
    CLEANUP(target_list_done) TargetList list = { 0 };
    const bool exists = access(doctor->config.path, F_OK) == 0 || errno != ENOENT;
    const ConfigChoice choice = { exists ? doctor->config.path : NULL, doctor->config.scope };
    Error error;

    if (config_load(&choice, &config, &error) < 0 || target_list(&config, &list, &error) < 0) {
        report_error(doctor, HEALTH_FAILED, error.message);
        return;
    }
    TARGETS_FOREACH (target, &list)
        check_target(doctor, &config, target);
    check_live_artifacts(doctor, &config);
    if (list.count == 0)
        report(doctor, HEALTH_WARNING, "run: fuzzctl init PATH", "there are no targets");
    else if (doctor->said.count == 0)
        report(doctor, HEALTH_OK, NULL, "%zu found", list.count);
    report_variants(doctor, &config, &list);
    STRV_FOREACH (warning, &list.warnings)
        report_error(doctor, HEALTH_WARNING, warning);
}
