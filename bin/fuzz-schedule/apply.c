/* Makes the manager's timers those of the configuration. A timer's name determines all that is in its
 * file, so comparing names is enough, and an edit that changes none costs no reload. */
#include "systemctl.h"
#include "unit-file.h"
#include "verbs.h"

/* An edit during a reload goes unseen by the path unit, so each reload is followed by another look. */
enum {
    RELOADS_MAX = 5
};

typedef struct Plan {
    bool readable; /* the configuration could be loaded */
    Config config;
    TimerList timers;
    Strv stale;
    size_t missing;
    Strv problems;
} Plan;

static void plan_done(Plan *plan) {
    timer_list_done(&plan->timers);
    config_done(&plan->config);
    strv_done(&plan->stale);
    strv_done(&plan->problems);
}

/* A broken configuration wants no timers, since it could start no campaign. */
static int plan_make(const ConfigChoice *choice, Plan *plan, Error *error) {
    plan->readable = config_load(choice, &plan->config, error) == 0;
    if (!plan->readable)
        strv_add(&plan->problems, error->message);

    CLEANUP(strv_done) Strv wanted = { 0 }, known = { 0 };
    plan->timers = timer_list(&plan->config);
    for (const Timer *timer = plan->timers.items; timer < plan->timers.items + plan->timers.count; timer++)
        if (timer->problem)
            strv_add(&plan->problems, timer->problem);
        else
            strv_add(&wanted, timer->unit);

    const int r = systemctl_timers(choice->scope, "loaded,masked", &known, error);
    STRV_FOREACH (unit, &known)
        if (!strv_contains(&wanted, unit))
            strv_add(&plan->stale, unit);
    STRV_FOREACH (unit, &wanted)
        plan->missing += !strv_contains(&known, unit);
    return r;
}

/* systemd runs no generator from a home directory, where a user may have installed us. So a user's
 * timers are also written among the runtime units. */
static int plan_write_runtime(const Plan *plan, Error *error) {
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    if (!runtime || runtime[0] != '/')
        return 0;
    AUTO_FREE char *dir = xasprintf("%s/systemd/user", runtime);

    STRV_FOREACH (unit, &plan->stale)
        unit_file_remove(unit, dir);
    for (const Timer *timer = plan->timers.items; timer < plan->timers.items + plan->timers.count; timer++) {
        const int r = timer->problem ? 0 : unit_file_write(timer, dir);
        if (r < 0)
            return error_set(error, r, "cannot write a timer in %s: %m", dir);
    }
    return 0;
}

static int plan_reload(Scope scope, const Plan *plan, Error *error) {
    int r = systemctl_do(scope, "stop", NULL, &plan->stale, error);
    if (r < 0)
        return r;
    /* A schedule that was removed must not catch up if it is ever added again. One that is gone only
     * because the file is broken keeps the time of its last run. */
    if (plan->readable)
        (void) systemctl_do(scope, "clean", "--what=state", &plan->stale, error);
    if (scope == SCOPE_USER)
        r = plan_write_runtime(plan, error);
    return r < 0 ? r : systemctl_do(scope, "daemon-reload", NULL, NULL, error);
}

static int plan_finish(Scope scope, const Plan *plan) {
    CLEANUP(strv_done) Strv loaded = { 0 };
    Error error;

    if (systemctl_forget_failed(scope, &error) < 0 ||
        systemctl_timers(scope, "loaded", &loaded, &error) < 0 ||
        systemctl_do(scope, "start", NULL, &loaded, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    STRV_FOREACH (problem, &plan->problems)
        log_error("%s", problem);
    return plan->problems.count > 0 ? EXIT_CONFIG : EXIT_SUCCESS;
}

int verb_apply(const Options *options) {
    const Scope scope = options->config.scope;
    if (scope == SCOPE_AUTO || options->config.path)
        return cli_usage("apply takes --system or --user, and reads the file that the manager reads");

    for (int reloads = 0;; reloads++) {
        CLEANUP(plan_done) Plan plan = { 0 };
        Error error;

        if (plan_make(&options->config, &plan, &error) < 0)
            return cli_fail(EXIT_FAILURE, "%s", error.message);
        if (plan.stale.count == 0 && plan.missing == 0)
            return plan_finish(scope, &plan);
        if (reloads == RELOADS_MAX)
            return cli_fail(EXIT_FAILURE, "the manager's timers do not follow the configuration; check that "
                                          "fuzz-schedule-generator is installed, as fuzz-schedule(8) says");
        if (plan_reload(scope, &plan, &error) < 0)
            return cli_fail(EXIT_FAILURE, "%s", error.message);
    }
}
