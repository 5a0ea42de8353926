/* The directories that we write. */
#include "base/file.h"
#include "base/text.h"
#include "budget/budget.h"
#include "doctor.h"
#include "health/state.h"
#include "host/textfile.h"

void check_state(Doctor *doctor) {
    const Config *config = &doctor->config;
    const char *user = doctor->identity.name;
    Error error;
    const int r = state_check_access(config, &error);
    AUTO_FREE char *quoted = text_shell_quote(config->state);
    AUTO_FREE char *cure = xasprintf("set state: in %s, or as root run: install -d -o %s -g %s -m 2770 %s",
                                     config->path, user, user, quoted);

    if (r == 0)
        report(doctor, HEALTH_OK, NULL, "the user %s can write in %s", user, config->state);
    else if (doctor->identity.kind == IDENTITY_UNREACHABLE)
        report(doctor, HEALTH_WARNING, "join the group " IDENTITY_SYSTEM ", or use sudo",
               "you cannot write in %s, and so cannot operate fuzzpipe", config->state);
    else if (directory_check(config->state) == 0)
        report_error(doctor, HEALTH_FAILED, error.message);
    else
        report(doctor, HEALTH_FAILED, cure, "the user %s cannot write in %s: %s", user, config->state,
               strerror(-r));
}

void check_disk(Doctor *doctor) {
    const Config *config = &doctor->config;
    AUTO_FREE char *nearest = directory_nearest(config->state);
    const int64_t space = disk_free(nearest), reserve = config->disk_reserve;
    AUTO_FREE char *cure = xasprintf("free some space, or change state: or disk: in %s", config->path);

    if (space == ABSENT)
        report(doctor, HEALTH_SKIPPED, NULL, "the file system of %s gives no sizes", config->state);
    else if (space < reserve || disk_is_full(nearest))
        report(doctor, HEALTH_FAILED, cure, "%s is free for %s, and campaigns wait below disk.reserve, %s",
               format_size(space).text, config->state, format_size(reserve).text);
    else if ((space - reserve) / (int64_t) MAX(doctor->targets.count, 1) / 2 < config->disk_log)
        report(doctor, HEALTH_WARNING, cure, "%s is free for %s, which leaves little above disk.reserve, %s",
               format_size(space).text, config->state, format_size(reserve).text);
    else
        report(doctor, HEALTH_OK, NULL, "%s is free for %s", format_size(space).text, config->state);
}

void check_textfile(Doctor *doctor) {
    Error error;

    if (doctor->identity.kind == IDENTITY_UNREACHABLE)
        report(doctor, HEALTH_SKIPPED, NULL, "only root can try that as the user " IDENTITY_SYSTEM);
    else if (textfile_check(&doctor->config, &error) == 0)
        report(doctor, HEALTH_OK, NULL, "the user %s can write in %s", doctor->identity.name,
               doctor->config.textfile);
    else
        /* A unit refuses to start without it. 'fuzzctl run' goes on. */
        report_error(doctor, uses_units(doctor) ? HEALTH_FAILED : HEALTH_WARNING, error.message);
}
