#include "budget/budget.h"
#include "budgetd.h"
#include "metrics/exposition.h"

static void add_gauge(Buffer *out, const char *name, const char *help, double value) {
    const MetricFamily family = { name, METRIC_GAUGE, help };
    metric_header(out, METRIC_PREFIX, &family);
    metric_sample(out, METRIC_PREFIX, &family, &(Buffer){ 0 }, value);
}

int metrics_render(const Budgetd *budgetd, Buffer *out) {
    const Daemon *daemon = &budgetd->daemon;
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    const Resources budget = budgetd->budget;

    const int r = campaign_list_live(daemon->db, &live);
    const Load load = budget_load(&live);
    add_gauge(out, "budget_cpus", "Cores that campaigns may use.", (double) budget.millicores / 1000);
    add_gauge(out, "budget_memory_bytes", "Memory that campaigns may use.", (double) budget.memory);
    add_gauge(out, "allocated_cpus", "Cores that campaigns have reserved.",
              (double) load.reserved.millicores / 1000);
    add_gauge(out, "allocated_memory_bytes", "Memory that campaigns have reserved.",
              (double) load.reserved.memory);
    add_gauge(out, "queue_length", "Campaigns that wait to be admitted.", (double) load.queued);
    add_gauge(out, "disk_reserve_bytes", "Free space below which campaigns wait.",
              (double) daemon->config.disk_reserve);
    return r;
}

void metrics_render_free_space(const Config *config, Buffer *out) {
    const int64_t space = disk_free(config->state);

    if (space != ABSENT)
        add_gauge(out, "disk_free_bytes", "Free space in the state directory.", (double) space);
}
