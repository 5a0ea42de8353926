/* What to do next. */
#include <systemd/sd-daemon.h>

#include "base/text.h"
#include "cli/output.h"
#include "config/options.h"
#include "host/grants.h"
#include "init.h"
#include "runner/runner.h"
#include "target/problem.h"

/* init does not wait for a daemon, and takes such a target for unbuilt. That is safe, since a build skips
 * what is there. */
static bool may_need_build(const Config *config, const Target *target) {
    return runner_of(target)->identify_is_slow || target_is_unbuilt(config, target);
}

static char *fuzzctl_command(const ConfigChoice *choice, const char *sudo) {
    CLEANUP(strv_done) Strv options = { 0 };
    Buffer command = { 0 };

    buffer_printf(&command, "%sfuzzctl", sudo);
    cli_config_forward(choice, &options);
    STRV_FOREACH (option, &options) {
        AUTO_FREE char *quoted = text_shell_quote(option);
        buffer_printf(&command, " %s", quoted);
    }
    return buffer_take(&command);
}

static void print_grants(Identity *identity, const Config *config, const TargetList *targets,
                         const char *sudo) {
    CLEANUP(strv_done) Strv commands = { 0 };

    grants_find(identity, config, targets, &commands);
    if (commands.count > 0)
        output_line("Campaigns run as the user %s, who cannot reach these targets yet. Allow that:",
                    identity->name);
    STRV_FOREACH (command, &commands)
        output_line("  %s%s", sudo, command);
    if (identity->kind == IDENTITY_UNREACHABLE)
        output_line("Campaigns run as the user " IDENTITY_SYSTEM
                    ". To see whether it can reach these targets, "
                    "run 'fuzzctl doctor' as root.");
}

void advise(const ConfigChoice *choice, const Config *config, const TargetList *targets) {
    CLEANUP(identity_done) Identity identity = identity_of(choice);
    const char *sudo = geteuid() == 0 && getenv("SUDO_USER") ? "sudo " : "";
    const bool has_units = identity.has_units && identity.kind != IDENTITY_MISSING && sd_booted() > 0;
    AUTO_FREE char *fuzzctl = fuzzctl_command(choice, sudo);
    CLEANUP(strv_done) Strv of_variants = { 0 };
    const Target *first = NULL;
    bool builds = targets->count == 0;

    for (size_t i = 0; i < targets->count; i++) {
        const Target *target = &targets->items[i];
        builds |= may_need_build(config, target);
        if (i == 0 || (first->problem && !target->problem))
            first = target;
        AUTO_FREE char *subject = problem_subject(targets, target);
        if (subject && !target_is_unbuilt(config, target))
            log_warning("%s cannot run yet: %s", subject, target->problem);
    }
    problem_list_variants(targets, &of_variants);
    STRV_FOREACH (sentence, &of_variants)
        log_warning("%s", sentence);
    print_grants(&identity, config, targets, sudo);

    output_line("Next:");
    output_line("  %s doctor", fuzzctl);
    if (has_units && (builds || targets->count > 1))
        output_line("  %s start --all%s", fuzzctl, builds ? " --build" : "");
    else if (has_units && first)
        output_line("  %ssystemctl %sstart fuzz@%s", sudo, config->scope == SCOPE_USER ? "--user " : "",
                    first->name);
    else if (builds)
        /* Once Go has built one target, the others take a moment. */
        output_line("  %s update --missing %s", fuzzctl,
                    first && !streq(first->source, "go") ? first->name : "--all");
    if (!has_units)
        output_line("  %s %s%s", fuzzctl, first ? "run " : "targets", first ? first->name : "");
    if (has_units)
        output_line("  %s status", fuzzctl);
}
