/* systemd, and the cgroups through which it enforces the budget. */
#include <systemd/sd-daemon.h>

#include "base/file.h"
#include "base/text.h"
#include "doctor.h"
#include "manager/manager.h"
#include "process/child.h"

#define CGROUPS "/sys/fs/cgroup"

static const struct {
    const char *name;
    const char *legacy_file; /* shows it on hybrid cgroups */
} controllers[] = {
    { "cpu", CGROUPS "/cpu/cpu.cfs_quota_us" },
    { "memory", CGROUPS "/memory/memory.limit_in_bytes" },
    { "pids", CGROUPS "/pids/cgroup.procs" },
};

bool uses_units(const Doctor *doctor) {
    return doctor->identity.has_units && sd_booted() > 0;
}

static bool has_our_units(Scope scope) {
    CLEANUP(strv_done) Strv argv = { 0 };
    strv_add_all(&argv, "systemctl", scope == SCOPE_USER ? "--user" : "--system", "cat", "fuzz@.service");
    return child_capture(&argv, MINUTE, NULL, NULL) == 0;
}

void check_systemd(Doctor *doctor) {
    AUTO_MANAGER Manager *manager = NULL;
    const Scope scope = doctor->config.scope;
    Error error;

    if (!doctor->identity.has_units) {
        report(doctor, HEALTH_SKIPPED, NULL, "no unit reads this configuration; it is for 'fuzzctl run'");
        return;
    }
    const int r = manager_open(scope, &manager, &error);
    if (r < 0)
        report_error(doctor, r == -ENOSYS ? HEALTH_WARNING : HEALTH_FAILED, error.message);
    else if (doctor->identity.kind == IDENTITY_MISSING)
        report(doctor, HEALTH_FAILED, "install the package, or run 'make install' as root",
               "there is no user " IDENTITY_SYSTEM " to run the units");
    else if (!has_our_units(scope))
        report(doctor, HEALTH_FAILED, "install the package, or run 'make install'",
               "systemd does not know fuzz@.service");
    else
        report(doctor, HEALTH_OK, NULL, "it answers, and has our units");
}

/* Those that the file does not list; with no file, those that have no hierarchy of their own. */
static char *missing_controllers(const char *file) {
    CLEANUP(strv_done) Strv listed = { 0 }, missing = { 0 };
    CLEANUP(buffer_done) Buffer text = { 0 };

    if (file)
        (void) file_read(file, 4 * KIB, &text);
    for (char *rest = text.data; rest;)
        strv_add(&listed, strsep(&rest, " \n"));
    for (size_t i = 0; i < ARRAY_SIZE(controllers); i++)
        if (file ? !strv_contains(&listed, controllers[i].name)
                 : access(controllers[i].legacy_file, F_OK) < 0)
            strv_add(&missing, controllers[i].name);
    return missing.count > 0 ? strv_join(&missing, ", ") : NULL;
}

void check_cgroups(Doctor *doctor) {
    const bool is_user = doctor->config.scope == SCOPE_USER;
    const bool unified = access(CGROUPS "/cgroup.controllers", F_OK) == 0;
    const uid_t uid = doctor->identity.uid;
    AUTO_FREE char *delegated =
        xasprintf(CGROUPS "/user.slice/user-%u.slice/user@%u.service/cgroup.controllers", uid, uid);
    AUTO_FREE char *lacking = missing_controllers(unified ? CGROUPS "/cgroup.controllers" : NULL);
    AUTO_FREE char *withheld = missing_controllers(delegated);

    if (!uses_units(doctor))
        report(doctor, HEALTH_SKIPPED, NULL, "only units are held to their limits");
    else if (lacking)
        report(doctor, HEALTH_WARNING,
               "boot without cgroup_disable=, and with cgroup_enable=memory; in a container, have its host "
               "delegate them",
               "limits are not enforced, for want of these controllers: %s", lacking);
    else if (is_user && !unified)
        report(doctor, HEALTH_WARNING,
               "boot with systemd.unified_cgroup_hierarchy=1, or use the system's units",
               "limits are not enforced, since hybrid cgroups delegate no controller to a user");
    else if (is_user && access(delegated, F_OK) < 0)
        report(doctor, HEALTH_SKIPPED, NULL, "your systemd does not run");
    else if (is_user && withheld)
        report(doctor, HEALTH_WARNING,
               "as root, run 'systemctl edit user@.service', put 'Delegate=cpu memory pids' under [Service], "
               "and reboot",
               "limits are not enforced, since these controllers are not delegated to you: %s", withheld);
    else
        report(doctor, HEALTH_OK, NULL, "cpu, memory and pids are there, on %s cgroups",
               unified ? "unified" : "hybrid");
}

void check_lingering(Doctor *doctor) {
    const char *user = doctor->identity.name;
    AUTO_FREE char *mark = xasprintf("/var/lib/systemd/linger/%s", user);
    AUTO_FREE char *cure = xasprintf("run: loginctl enable-linger %s", user);

    if (!uses_units(doctor) || doctor->config.scope != SCOPE_USER)
        report(doctor, HEALTH_SKIPPED, NULL, "only a user's units need it");
    else if (access(mark, F_OK) == 0)
        report(doctor, HEALTH_OK, NULL, "your campaigns outlast your login");
    else
        report(doctor, HEALTH_WARNING, cure,
               "your campaigns stop when you log out, and wait for you after a boot");
}
