/* fuzz-doctor(1): what would break on this host, and the cure. */
#include "base/text.h"
#include "config/entries.h"
#include "config/options.h"
#include "doctor.h"

static void check_configuration(Doctor *doctor);

static const struct {
    const char *name;
    Check *run;
    bool as_caller; /* it needs to see more than the campaigns' user can */
} checks[] = {
    { "configuration", check_configuration, true },
    { "access", check_access, true },
    { "targets", check_targets, false },
    { "run-limit", check_run_limit, false },
    { "state", check_state, false },
    { "disk", check_disk, true },
    { "database", check_database, false },
    { "systemd", check_systemd, true },
    { "troubles", check_troubles, false },
    { "cgroups", check_cgroups, false },
    { "lingering", check_lingering, false },
    { "docker", check_docker, false },
    { "host-paths", check_host_paths, false },
    { "sandbox", check_sandbox, false },
    { "aflpp", check_aflpp, false },
    { "symboliser", check_symboliser, false },
    { "ptrace", check_ptrace, false },
    { "inotify", check_inotify, false },
    { "textfile", check_textfile, false },
    { "exporter", check_exporter, true },
};

static const char help[] =
    "Usage: fuzz-doctor [OPTION]... [CHECK]...\n"
    "Find what would break campaigns on this host, and give the cure. Change nothing.\n"
    "\n"
    "The checks are configuration, access, targets, run-limit, state, disk, database, systemd,\n"
    "troubles, cgroups, lingering, docker, host-paths, sandbox, aflpp, symboliser, ptrace, inotify,\n"
    "textfile and exporter.\n"
    "\n"
    "      --json           print one object a line\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static int options_parse(int argc, char **argv, ConfigChoice *choice, bool *json, Strv *wanted) {
    enum {
        OPTION_JSON = OPTION_FIRST
    };
    static const struct option table[] = {
        { "json", no_argument, NULL, OPTION_JSON },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };
    CLEANUP(strv_done) Strv names = { 0 };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_JSON)
            *json = true;
        else if (!cli_config_option(option, choice))
            return cli_standard_option(option, help);

    for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
        strv_add(&names, checks[i].name);
    strv_add_array(wanted, (const char *const *) (optind < argc ? argv + optind : names.items));
    STRV_FOREACH (name, wanted)
        if (!strv_contains(&names, name))
            return cli_usage("unknown check '%s'%s", name, text_suggest(name, &names).text);
    return CLI_CONTINUE;
}

static void check_configuration(Doctor *doctor) {
    if (access(doctor->config.path, F_OK) == 0)
        report(doctor, HEALTH_OK, NULL, "%s is valid", doctor->config.path);
    else
        report(doctor, HEALTH_WARNING, "run: fuzzctl init PATH", "%s does not exist", doctor->config.path);
}

/* One broken source is not to hide what the others need of the host. */
static void find_targets(Doctor *doctor) {
    Config readable = doctor->config;
    AUTO_FREE SourceConfig *sources = xcalloc(readable.source_count + 1, sizeof *sources);
    Error ignored;

    readable.sources = sources;
    readable.source_count = 0;
    for (size_t i = 0; i < doctor->config.source_count; i++) {
        CLEANUP(target_list_done) TargetList list = { 0 };
        if (target_list_source(&doctor->config, &doctor->config.sources[i], &list, &ignored) == 0)
            sources[readable.source_count++] = doctor->config.sources[i];
    }
    (void) target_list(&readable, &doctor->targets, &ignored);
}

static void run_checks(Doctor *doctor, const Strv *wanted) {
    Error error;

    for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
        if (!strv_contains(wanted, checks[i].name))
            continue;
        doctor->check = checks[i].name;
        strv_done(&doctor->said);
        if (!checks[i].as_caller && identity_enter(&doctor->identity, &error) < 0)
            report_error(doctor, HEALTH_FAILED, error.message);
        else
            checks[i].run(doctor);
        identity_leave(&doctor->identity);
    }
}

static void doctor_done(Doctor *doctor) {
    identity_done(&doctor->identity);
    config_done(&doctor->config);
    target_list_done(&doctor->targets);
    strv_done(&doctor->said);
}

static int run(const ConfigChoice *choice, bool json, const Strv *wanted) {
    CLEANUP(doctor_done)
    Doctor doctor = { .json = json, .identity = identity_of(choice), .check = checks[0].name };
    Error error;

    if (config_load(choice, &doctor.config, &error) < 0)
        report_error(&doctor, HEALTH_FAILED, error.message);
    else {
        find_targets(&doctor);
        run_checks(&doctor, wanted);
    }
    report_summary(&doctor);
    return doctor.counts[HEALTH_FAILED] > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    CLEANUP(strv_done) Strv wanted = { 0 };
    ConfigChoice choice = { 0 };
    bool json = false;
    const int status = options_parse(argc, argv, &choice, &json, &wanted);
    return cli_exit(status == CLI_CONTINUE ? run(&choice, json, &wanted) : status);
}
