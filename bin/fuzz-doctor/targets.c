/* Whether the targets can be reached, and can start. */
#include "base/file.h"
#include "base/text.h"
#include "budget/budget.h"
#include "config/entries.h"
#include "doctor.h"
#include "host/grants.h"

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

static void check_target(Doctor *doctor, const Config *config, const Target *target) {
    const Settings nothing = settings_empty();
    CLEANUP(settings_done) Settings settings = settings_empty();
    const int r = target->corpus ? directory_check(target->corpus) : 0;
    Error error;

    settings_overlay(&settings, &target->settings);
    budget_apply_overrides(config, &nothing, &settings);
    if (target->problem)
        report_error(doctor, HEALTH_FAILED, target->problem);
    else if (target_check_pinned(target, &error) < 0 ||
             budget_check(config, target->name, &settings, &error) < 0)
        report_error(doctor, HEALTH_FAILED, error.message);
    else if (r < 0)
        report(doctor, HEALTH_FAILED, "give that user access, or set corpus: for the target",
               "the user %s cannot write in %s: %s", doctor->identity.name, target->corpus, strerror(-r));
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
    if (list.count == 0)
        report(doctor, HEALTH_WARNING, "run: fuzzctl init PATH", "there are no targets");
    else if (doctor->said.count == 0)
        report(doctor, HEALTH_OK, NULL, "%zu found", list.count);
    report_variants(doctor, &config, &list);
    STRV_FOREACH (warning, &list.warnings)
        report_error(doctor, HEALTH_WARNING, warning);
}
