/* The options with which every control program finds its configuration. */
#pragma once

#include "cli/cli.h"
#include "config/config.h"

/* clang-format off */
#define CLI_CONFIG_OPTIONS                                   \
    { "config", required_argument, NULL, OPTION_CONFIG },    \
    { "system", no_argument, NULL, OPTION_SYSTEM },          \
    { "user", no_argument, NULL, OPTION_USER }
/* clang-format on */

#define CLI_CONFIG_HELP                                                                                      \
    "      --config FILE    read this configuration\n"                                                       \
    "      --system         use the system's configuration and state\n"                                      \
    "      --user           use your own\n"

/* Returns whether option was one of CLI_CONFIG_OPTIONS, and notes it in choice. */
bool cli_config_option(int option, ConfigChoice *choice);

/* Loads the configuration or says why not. Returns EXIT_SUCCESS or EXIT_CONFIG. */
int cli_config_load(const ConfigChoice *choice, Config *ret_config);

/* The same for a program that needs only the directories, and so can do with config/recall.h. */
int cli_config_load_directories(const ConfigChoice *choice, Config *ret_config);

/* Adds the options that lead another program to the same configuration. */
void cli_config_forward(const ConfigChoice *choice, Strv *argv);

/* A line that runs one of our programs on this configuration when it is pasted into any shell of this user.
 * The caller frees it. */
char *cli_config_command(const Config *config, const char *program, const Strv *arguments);

/* As cli_config_forward(), for a program that may run in another directory. */
void cli_config_forward_loaded(const Config *config, Strv *argv);
