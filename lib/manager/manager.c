#include "manager/manager.h"

#include <signal.h>
#include <systemd/sd-bus.h>
#include <systemd/sd-daemon.h>

#include "base/text.h"
#include "process/status.h"

#define SERVICE "org.freedesktop.systemd1"
#define ROOT_PATH "/org/freedesktop/systemd1"

struct Manager {
    sd_bus *bus;
};

/* A user's manager has a socket of its own, so that no session bus need be installed. */
static int connect_to_user_manager(sd_bus **bus) {
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    AUTO_FREE char *address = runtime && runtime[0] == '/'
                                  ? xasprintf("unix:path=%s/systemd/private", runtime)
                                  : xasprintf("unix:path=/run/user/%u/systemd/private", getuid());
    int r = sd_bus_new(bus);
    if (r >= 0)
        r = sd_bus_set_address(*bus, address);
    return r < 0 ? r : sd_bus_start(*bus);
}

int manager_open(Scope scope, Manager **ret_manager, Error *error) {
    AUTO_MANAGER Manager *manager = xcalloc(1, sizeof *manager);

    if (sd_booted() <= 0)
        return error_set(error, -ENOSYS, "systemd does not run here; 'fuzzctl run' works without it");
    const int r =
        scope == SCOPE_SYSTEM ? sd_bus_open_system(&manager->bus) : connect_to_user_manager(&manager->bus);
    if (r < 0 && scope == SCOPE_SYSTEM)
        return error_set(error, r, "cannot reach systemd on the system bus: %m; install and start dbus");
    if (r < 0)
        return error_set(error, r,
                         "cannot reach your own systemd: %m; run 'loginctl enable-linger', and log in again");
    *ret_manager = TAKE(manager);
    return 0;
}

Manager *manager_of(const Config *config) {
    Manager *manager = NULL;
    Error ignored;

    if (config_has_units(config->path, config->scope))
        (void) manager_open(config->scope, &manager, &ignored);
    return manager;
}

void manager_close(Manager *manager) {
    (void) sd_bus_close_unref(manager->bus);
    free(manager);
}

static int queue_job(Manager *manager, const char *method, const char *unit, const char *mode, Error *error) {
    CLEANUP(sd_bus_error_free) sd_bus_error failure = SD_BUS_ERROR_NULL;
    const int r = sd_bus_call_method(manager->bus, SERVICE, ROOT_PATH, SERVICE ".Manager", method, &failure,
                                     NULL, "ss", unit, mode);

    if (r >= 0)
        return 0;
    if (r == -EACCES || r == -EPERM)
        return error_set(error, -EACCES,
                         "systemd does not let you control %s; join the group fuzzpipe, or use --user", unit);
    if (sd_bus_error_has_name(&failure, SERVICE ".NoSuchUnit"))
        return error_set(error, -ENOENT, "systemd does not know %s; run 'make install', or use 'fuzzctl run'",
                         unit);
    const bool busy = sd_bus_error_has_name(&failure, SERVICE ".TransactionIsDestructive");
    return error_set(error, busy ? -EBUSY : r, "%s: %s", unit, failure.message ?: strerror(-r));
}

int manager_start(Manager *manager, const char *unit, Error *error) {
    return queue_job(manager, "StartUnit", unit, "fail", error);
}

int manager_stop(Manager *manager, const char *unit, Error *error) {
    const int r = queue_job(manager, "StopUnit", unit, "replace", error);
    return r == -ENOENT ? 0 : r;
}

static uint64_t or_infinity(int64_t limit, uint64_t scale) {
    return limit == ABSENT ? UINT64_MAX : (uint64_t) limit * scale;
}

int manager_set_limits(Manager *manager, const char *unit, const Limits *limits, Error *error) {
    CLEANUP(sd_bus_error_free) sd_bus_error failure = SD_BUS_ERROR_NULL;
    /* clang-format off */
    const int r = sd_bus_call_method(manager->bus, SERVICE, ROOT_PATH, SERVICE ".Manager",
                                     "SetUnitProperties", &failure, NULL, "sba(sv)", unit, true, 3,
                                     "CPUQuotaPerSecUSec", "t", or_infinity(limits->millicores, MSEC),
                                     "MemoryMax", "t", or_infinity(limits->memory, 1),
                                     "TasksMax", "t", or_infinity(limits->tasks, 1));
    /* clang-format on */
    return r < 0 ? error_set(error, r, "cannot limit %s: %s", unit, failure.message ?: strerror(-r)) : 0;
}

static char *unit_path(const char *unit) {
    char *path = NULL;
    (void) sd_bus_path_encode(ROOT_PATH "/unit", unit, &path);
    return must_have(path);
}

static bool property_is(Manager *manager, const char *path, const char *interface, const char *name,
                        const char *value) {
    AUTO_FREE char *found = NULL;
    return sd_bus_get_property_string(manager->bus, SERVICE, path, interface, name, NULL, &found) >= 0 &&
           streq(found, value);
}

static char *job_path(Manager *manager, const char *unit) {
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    AUTO_FREE char *path = unit_path(unit);
    const char *job;
    uint32_t id;

    if (sd_bus_get_property(manager->bus, SERVICE, path, SERVICE ".Unit", "Job", NULL, &reply, "(uo)") < 0 ||
        sd_bus_message_read(reply, "(uo)", &id, &job) < 0 || id == 0)
        return NULL;
    return xstrdup(job);
}

bool manager_has_job(Manager *manager, const char *unit) {
    /* systemd sends every D-Bus signal to its private socket. They would pile up while a caller polls. */
    while (sd_bus_process(manager->bus, NULL) > 0)
        continue;
    AUTO_FREE char *job = job_path(manager, unit);
    return job != NULL;
}

bool manager_is_restarting(Manager *manager, const char *unit) {
    AUTO_FREE char *job = job_path(manager, unit);
    return job && property_is(manager, job, SERVICE ".Job", "JobType", "restart");
}

bool manager_is_active(Manager *manager, const char *unit) {
    AUTO_FREE char *path = unit_path(unit);
    AUTO_FREE char *state = NULL;
    return sd_bus_get_property_string(manager->bus, SERVICE, path, SERVICE ".Unit", "ActiveState", NULL,
                                      &state) >= 0 &&
           !streq(state, "inactive") && !streq(state, "failed");
}

bool manager_is_activating(Manager *manager, const char *unit) {
    AUTO_FREE char *path = unit_path(unit);
    return property_is(manager, path, SERVICE ".Unit", "ActiveState", "activating");
}

bool manager_has_failed(Manager *manager, const char *unit) {
    AUTO_FREE char *path = unit_path(unit);
    return !property_is(manager, path, SERVICE ".Service", "Result", "success") &&
           !property_is(manager, path, SERVICE ".Service", "Result", "signal");
}

bool manager_is_shutting_down(Manager *manager) {
    return property_is(manager, ROOT_PATH, SERVICE ".Manager", "SystemState", "stopping");
}

bool manager_has_memory_limit(Manager *manager, const char *unit) {
    AUTO_FREE char *path = unit_path(unit);
    uint64_t limit = UINT64_MAX;
    (void) sd_bus_get_property_trivial(manager->bus, SERVICE, path, SERVICE ".Service", "MemoryMax", NULL,
                                       't', &limit);
    return limit != UINT64_MAX;
}

int manager_pre_start_status(Manager *manager, const char *unit) {
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    AUTO_FREE char *path = unit_path(unit);
    int32_t code, status;

    if (sd_bus_get_property(manager->bus, SERVICE, path, SERVICE ".Service", "ExecStartPre", NULL, &reply,
                            "a(sasbttttuii)") < 0 ||
        sd_bus_message_enter_container(reply, 'a', NULL) < 0 ||
        sd_bus_message_enter_container(reply, 'r', "sasbttttuii") <= 0 ||
        sd_bus_message_skip(reply, "sasbttttu") < 0 || sd_bus_message_read(reply, "ii", &code, &status) <= 0)
        return -ENOENT;
    return code == CLD_KILLED ? EXIT_SIGNAL + status : status;
}

unsigned manager_count_restarts(Manager *manager, const char *unit) {
    AUTO_FREE char *path = unit_path(unit);
    uint32_t count = 0;
    (void) sd_bus_get_property_trivial(manager->bus, SERVICE, path, SERVICE ".Service", "NRestarts", NULL,
                                       'u', &count);
    return count;
}

int manager_list_units(Manager *manager, UnitList *list, Error *error) {
    CLEANUP(sd_bus_error_free) sd_bus_error failure = SD_BUS_ERROR_NULL;
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *name, *state, *substate, *job;

    int r = sd_bus_call_method(manager->bus, SERVICE, ROOT_PATH, SERVICE ".Manager", "ListUnitsByPatterns",
                               &failure, &reply, "asas", 0, 2, "fuzz@*.service", "fuzzpipe-*.service");
    if (r >= 0)
        r = sd_bus_message_enter_container(reply, 'a', NULL);
    while (r >= 0 && (r = sd_bus_message_read(reply, "(ssssssouso)", &name, NULL, NULL, &state, &substate,
                                              NULL, NULL, NULL, &job, NULL)) > 0) {
        list->items = xreallocarray(list->items, list->count + 1, sizeof *list->items);
        list->items[list->count++] = (Unit){
            .name = xstrdup(name),
            .is_up = job[0] != '\0' || (!streq(state, "inactive") && !streq(state, "failed")),
            .is_leaving = streq(job, "stop"),
            .awaits_restart = streq(substate, "auto-restart"),
        };
    }
    return r < 0 ? error_set(error, r, "systemd does not list its units: %s", failure.message ?: strerror(-r))
                 : 0;
}

void unit_list_done(UnitList *list) {
    LIST_FOREACH (unit, list)
        free(unit->name);
    free(list->items);
    *list = (UnitList){ 0 };
}

const Unit *unit_find(const UnitList *list, const char *name) {
    LIST_FOREACH (unit, list)
        if (streq(unit->name, name))
            return unit;
    return NULL;
}

char *unit_instance(const Unit *unit) {
    const char *rest = startswith(unit->name, "fuzz@");
    return rest ? xstrndup(rest, strlen(rest) - strlen(".service")) : NULL;
}

static char *service_text(Manager *manager, const char *path, const char *name) {
    char *text = NULL;
    (void) sd_bus_get_property_string(manager->bus, SERVICE, path, SERVICE ".Service", name, NULL, &text);
    return text;
}

char *manager_get_complaint(Manager *manager, const char *unit) {
    AUTO_FREE char *path = unit_path(unit);
    int32_t number = 0;
    (void) sd_bus_get_property_trivial(manager->bus, SERVICE, path, SERVICE ".Service", "StatusErrno", NULL,
                                       'i', &number);
    return number > 0 ? service_text(manager, path, "StatusText") : NULL;
}

char *manager_get_failure(Manager *manager, const char *unit) {
    AUTO_FREE char *path = unit_path(unit);
    AUTO_FREE char *result = service_text(manager, path, "Result");
    return result && !streq(result, "success") ? TAKE(result) : NULL;
}

bool manager_runs_campaigns(Manager *manager) {
    CLEANUP(unit_list_done) UnitList units = { 0 };

    (void) manager_list_units(manager, &units, &(Error){ "" });
    LIST_FOREACH (unit, &units)
        if (unit->is_up && startswith(unit->name, "fuzz@"))
            return true;
    return false;
}
