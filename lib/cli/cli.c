#include "cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <syslog.h>

#include "base/text.h"

static bool progress_drawn;

static bool stderr_is_journal(void) {
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat st;
    if (!stream || fstat(STDERR_FILENO, &st) < 0)
        return false;
    AUTO_FREE char *ours =
        xasprintf("%llu:%llu", (unsigned long long) st.st_dev, (unsigned long long) st.st_ino);
    return streq(stream, ours);
}

PRINTF(3, 0) static void log_line(int level, bool usage, const char *format, va_list ap) {
    const char *name = program_invocation_short_name;
    AUTO_FREE char *raw = xvasprintf(format, ap);
    AUTO_FREE char *text = text_printable(raw);

    cli_progress(NULL);
    if (stderr_is_journal())
        (void) fprintf(stderr, "<%d>%s: %s\n", level, name, text);
    else if (usage)
        (void) fprintf(stderr, "%s: %s; see '%s --help'\n", name, text, name);
    else
        (void) fprintf(stderr, "%s: %s\n", name, text);
}

#define DEFINE_LOG(function, level, usage)                                                                   \
    void function(const char *format, ...) {                                                                 \
        va_list ap;                                                                                          \
        va_start(ap, format);                                                                                \
        log_line(level, usage, format, ap);                                                                  \
        va_end(ap);                                                                                          \
    }

DEFINE_LOG(log_info, LOG_INFO, false)
DEFINE_LOG(log_warning, LOG_WARNING, false)
DEFINE_LOG(log_error, LOG_ERR, false)
DEFINE_LOG(log_usage, LOG_ERR, true)

int cli_next_option(int argc, char **argv, const char *short_options, const struct option *options) {
    const int option = getopt_long(argc, argv, short_options, options, NULL);
    if (option == ':')
        log_usage("%s needs a value", argv[optind - 1]);
    else if (option == '?' && (optopt == 0 || startswith(argv[optind - 1], "--")))
        log_usage("unknown option '%s'", argv[optind - 1]);
    else if (option == '?')
        log_usage("unknown option '-%c'", optopt);
    return option;
}

int cli_standard_option(int option, const char *help) {
    if (option == OPTION_HELP)
        (void) fputs(help, stdout);
    else if (option == OPTION_VERSION)
        (void) printf("%s (fuzzpipe) %s\n", program_invocation_short_name, FUZZPIPE_VERSION);
    else
        return EXIT_USAGE;
    return EXIT_SUCCESS;
}

int cli_exit(int status) {
    cli_progress(NULL);
    errno = EIO;
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS)
        return cli_fail(EXIT_FAILURE, "cannot write the output: %m");
    return status;
}

bool cli_is_terminal(int fd) {
    const char *term = getenv("TERM");
    return isatty(fd) && !(term && streq(term, "dumb"));
}

void cli_progress(const char *text) {
    if (text) {
        struct winsize window;
        const bool sized = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
        AUTO_FREE char *safe = text_printable(text);
        /* A line that wraps cannot be erased. */
        (void) fprintf(stderr, "\r%.*s\033[K", (int) text_size_within(safe, sized ? window.ws_col - 1 : 79),
                       safe);
    } else if (progress_drawn)
        (void) fputs("\r\033[K", stderr);
    progress_drawn = text != NULL;
}
