#include "config/options.h"

#include "config/recall.h"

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
