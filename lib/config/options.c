#include "config/options.h"

#include <pwd.h>

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "config/recall.h"
#include "process/spawn.h"

bool cli_config_option(int option, ConfigChoice *choice) {
    if (option == OPTION_CONFIG)
        choice->path = optarg;
    else if (option == OPTION_SYSTEM)
        choice->scope = SCOPE_SYSTEM;
    else if (option == OPTION_USER)
        choice->scope = SCOPE_USER;
    else
        return false;
    return true;
}

int cli_config_load(const ConfigChoice *choice, Config *ret_config) {
    Error error;
    if (config_load(choice, ret_config, &error) < 0)
        return cli_fail(EXIT_CONFIG, "%s", error.message);
    return EXIT_SUCCESS;
}

int cli_config_load_directories(const ConfigChoice *choice, Config *ret_config) {
    Error error;
    const int r = config_load_or_recall(choice, ret_config, &error);
    if (r > 0)
        log_warning("%s; going on with the directories that it last named", error.message);
    return r < 0 ? cli_fail(EXIT_CONFIG, "%s", error.message) : EXIT_SUCCESS;
}

void cli_config_forward(const ConfigChoice *choice, Strv *argv) {
    if (choice->path)
        strv_add_all(argv, "--config", choice->path);
    if (choice->scope != SCOPE_AUTO)
        strv_add(argv, choice->scope == SCOPE_SYSTEM ? "--system" : "--user");
}

/* Its name alone if every PATH leads to it. */
static char *program_word(const char *program) {
    AUTO_FREE char *ours = process_sibling(program), *usual = path_find_program(program, NULL);
    AUTO_FREE char *real = usual ? realpath(usual, NULL) : NULL;
    return streq_or_null(real, ours) ? xstrdup(program) : TAKE(ours);
}

char *cli_config_command(const Config *config, const char *program, const Strv *arguments) {
    const bool is_system = config->scope == SCOPE_SYSTEM;
    const char *state_home = is_system ? NULL : getenv("XDG_STATE_HOME");
    const char *home = is_system ? NULL : getenv("HOME");
    const struct passwd *user = getpwuid(geteuid());
    AUTO_FREE char *usual = config_usual_path(SCOPE_SYSTEM);
    CLEANUP(strv_done) Strv words = { 0 };

    /* sudo has given us the rights that the reader's own shell lacks. */
    if (geteuid() == 0 && getenv("SUDO_USER"))
        strv_add(&words, "sudo");
    /* These decide where a user's state is. */
    if (state_home && path_below(config->state, state_home)) {
        strv_add(&words, "env");
        strv_addf(&words, "XDG_STATE_HOME=%s", state_home);
    } else if (user && home && !streq(home, user->pw_dir) && path_below(config->state, home)) {
        strv_add(&words, "env");
        strv_addf(&words, "HOME=%s", home);
    }
    strv_take(&words, program_word(program));
    strv_extend(&words, arguments);

    const bool is_named = !(is_system && streq(config->path, usual)) && input_exists(config->path);
    if (is_named)
        strv_add_all(&words, "--config", config->path);
    if (config->scope != scope_choose(geteuid() == 0, false, !is_named && input_exists(usual)))
        strv_add(&words, is_system ? "--system" : "--user");
    return text_shell_line(&words);
}

void cli_config_forward_loaded(const Config *config, Strv *argv) {
    cli_config_forward(&(ConfigChoice){ input_exists(config->path) ? config->path : NULL, config->scope },
                       argv);
}
