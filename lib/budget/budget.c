#include "budget/budget.h"

#include <sched.h>
#include <sys/statvfs.h>

#include "process/cgroup.h"

/* A file system may refuse a write while it still shows some blocks as free. */
#define FULL_BELOW MIB

enum {
    DEFAULT_MEMORY_PERCENT = 80
};

static int64_t within(int64_t value, int64_t limit) {
    return limit == ABSENT ? value : MIN(value, limit);
}

static Resources host_resources(void) {
    /* We may be running in one campaign's unit, whose limits say nothing of the host. */
    const Limits limits = cgroup_limits(CGROUP_ABOVE_UNIT);
    cpu_set_t allowed;
    const int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                              : sysconf(_SC_NPROCESSORS_ONLN);

    return (Resources){
        .millicores = within(cores * 1000, limits.millicores),
        .memory = within((int64_t) sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), limits.memory),
    };
}

Resources budget_of(const Config *config) {
    const Resources host = host_resources();
    const int64_t percent =
        config->budget_memory_percent != ABSENT ? config->budget_memory_percent : DEFAULT_MEMORY_PERCENT;

    return (Resources){
        .millicores = config->budget_millicores != ABSENT ? config->budget_millicores : host.millicores,
        .memory =
            config->budget_memory != ABSENT ? config->budget_memory : host.memory / 100 * percent / MIB * MIB,
    };
}

int64_t budget_helpers(const Config *config) {
    return config->budget_helper_millicores != ABSENT ? config->budget_helper_millicores : 1000;
}

int64_t budget_helper_count(const Config *config) {
    return MAX((budget_helpers(config) + 999) / 1000, 1);
}

void budget_apply_overrides(const Config *config, const Settings *overrides, Settings *settings) {
    const Resources budget = budget_of(config);
    const Settings preset = settings_defaults();

    settings_overlay(settings, overrides);
    if (config->budget_millicores == ABSENT && config->defaults.millicores == ABSENT &&
        overrides->millicores == ABSENT && settings->millicores == preset.millicores)
        settings->millicores = MIN(settings->millicores, budget.millicores);
    if (config->budget_memory == ABSENT && config->defaults.memory == ABSENT && overrides->memory == ABSENT &&
        settings->memory == preset.memory)
        settings->memory = MIN(settings->memory, budget.memory);
}

void budget_apply_to_variants(const Config *config, const Settings *overrides, Target *target) {
    budget_apply_overrides(config, overrides, &target->settings);
    for (size_t i = 0; i < target->other_count; i++)
        budget_apply_overrides(config, overrides, &target->others[i].settings);
}

int budget_check(const Config *config, const char *target, const Settings *settings, Error *error) {
    const Resources budget = budget_of(config);

    if (settings->millicores > budget.millicores)
        return error_set(
            error, -E2BIG,
            "%s can never fit: it needs %g CPUs, and the whole budget is %g; lower its cpus, or raise "
            "budget.cpus in %s",
            target, (double) settings->millicores / 1000, (double) budget.millicores / 1000, config->path);
    if (settings->memory > budget.memory)
        return error_set(
            error, -E2BIG,
            "%s can never fit: it needs %s of memory, and the whole budget is %s; lower its memory, or "
            "raise budget.memory in %s",
            target, format_size(settings->memory).text, format_size(budget.memory).text, config->path);
    return 0;
}

Load budget_load(const CampaignList *campaigns) {
    Load load = { 0 };
    LIST_FOREACH (campaign, campaigns) {
        const Resources needs = { campaign->millicores, campaign->memory };
        if (campaign->reserved)
            load.reserved = resources_plus(load.reserved, needs);
        if (!state_is_final(campaign->state))
            load.wanted = resources_plus(load.wanted, needs);
        load.queued += campaign->state == STATE_QUEUED;
    }
    return load;
}

int64_t disk_free(const char *directory) {
    struct statvfs st;
    /* Some file systems give no sizes at all. */
    if (statvfs(directory, &st) < 0 || st.f_blocks == 0)
        return ABSENT;
    const bool lacks_inodes = st.f_files > 0 && st.f_favail == 0;
    return lacks_inodes ? 0 : (int64_t) (st.f_bavail * st.f_frsize);
}

bool disk_is_full(const char *directory) {
    const int64_t space = disk_free(directory);
    return space != ABSENT && space < FULL_BELOW;
}
