/* What every program's main() shares: exit statuses, diagnostics and the standard options.
 * This folder is the one part of lib/ that prints, and only programs call it. */
#pragma once

#include <getopt.h>
#include <stdbool.h>

#include "base/alloc.h"

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
enum {
    EXIT_USAGE = 2,
    EXIT_AGAIN = 75, /* fuzz-launch: another attempt is due */
    EXIT_CONFIG = 78,
    /* Not an exit status: options_parse() returns it when the program should go on and run. */
    CLI_CONTINUE = -1,
};

/* A program numbers its own long options from OPTION_FIRST. */
enum {
    OPTION_HELP = 'h',
    OPTION_VERSION = 0x100,
    OPTION_CONFIG,
    OPTION_SYSTEM,
    OPTION_USER,
    OPTION_FIRST,
};

/* clang-format off */
/* The last rows of every table of options. */
#define CLI_STANDARD_OPTIONS                             \
    { "help", no_argument, NULL, OPTION_HELP },          \
    { "version", no_argument, NULL, OPTION_VERSION },    \
    { 0 }
/* clang-format on */

#define CLI_STANDARD_HELP                                                                                    \
    "  -h, --help           show this help\n"                                                                \
    "      --version        show the version\n"

/* getopt_long() with our messages. short_options starts with ':', or "+:", and includes 'h'. */
int cli_next_option(int argc, char **argv, const char *short_options, const struct option *options);

/* For the default case of an option switch: answers --help and --version, or ends after the usage
 * error that cli_next_option() has reported. Returns the exit status. */
int cli_standard_option(int option, const char *help);

/* Print one line on stderr, after the program's name, and safe for a terminal whatever the
 * arguments hold. log_error() is for what makes the program fail; the journal keeps the levels. */
void log_info(const char *format, ...) PRINTF(1, 2);
void log_warning(const char *format, ...) PRINTF(1, 2);
void log_error(const char *format, ...) PRINTF(1, 2);
void log_usage(const char *format, ...) PRINTF(1, 2); /* also points to --help */

/* Each logs, and yields the exit status. */
#define cli_fail(status, ...) (log_error(__VA_ARGS__), (status))
#define cli_usage(...) (log_usage(__VA_ARGS__), EXIT_USAGE)

/* The last call of main(): turns a success into a failure if stdout could not be written. */
int cli_exit(int status);

/* Whether fd is a terminal that can redraw a line. */
bool cli_is_terminal(int fd);

/* Draws text in place on stderr, which the caller has found to be a terminal. NULL erases it, as
 * any logged line does. */
void cli_progress(const char *text);
