#include "budget/claim.h"

#include "base/signals.h"
#include "budget/budget.h"
#include "budget/building.h"
#include "build/workspace.h"
#include "cli/cli.h"

enum {
    LOOK_INTERVAL_MSEC = 200
};

/* By default half of the budget. */
static int64_t millicores_of(const Config *config, const SourceConfig *source) {
    const int64_t budget = budget_of(config).millicores;
    return MIN(source->build_millicores ?: MAX(budget / 2000, 1) * 1000, budget);
}

int64_t claim_cores(const Config *config, const SourceConfig *source) {
    return (millicores_of(config, source) + 999) / 1000;
}

static bool has_room(const Claim *claim, int64_t millicores) {
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    return campaign_list_live(claim->db, &live) == 0 &&
           budget_load(&live).reserved.millicores + millicores <= budget_of(claim->config).millicores;
}

int claim_await(Claim *claim, const SourceConfig *source, const char *label, Error *error) {
    const int64_t millicores = millicores_of(claim->config, source);
    const char *state = claim->config->state;

    for (bool logged = false; claim->fd < 0 && (claim->fd = building_claim(state, millicores)) < 0;
         logged = true) {
        if (claim->fd != -EWOULDBLOCK)
            return error_set(error, claim->fd, "cannot write in %s: %m", state);
        if (!logged)
            log_info("%s: waiting for another build to end", label);
        if (signals_wait_stop(claim->signals, LOOK_INTERVAL_MSEC))
            return error_set(error, -ECANCELED, "stopped by a signal");
    }

    const int64_t deadline = time_monotonic() + (source->build_timeout ?: BUILD_TIMEOUT_DEFAULT);
    for (bool logged = false; !has_room(claim, millicores); logged = true) {
        if (!logged)
            log_info("%s: waiting for campaigns to give up %g CPUs", label, (double) millicores / 1000);
        const bool stopped = signals_wait_stop(claim->signals, LOOK_INTERVAL_MSEC);
        if (stopped || time_monotonic() >= deadline)
            return error_set(error, stopped ? -ECANCELED : -EBUSY,
                             "the build got no CPUs; stop or resume the paused campaigns");
    }
    return 0;
}
