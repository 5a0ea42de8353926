/* fuzz-probe(8): tries, from inside a sandbox or a container, the writes that an engine will make there. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/cli.h"

static const char help[] =
    "Usage: fuzz-probe [--leave FILE] [DIRECTORY]...\n"
    "Try to write in each directory, and print a line for each failure.\n"
    "\n"
    "      --leave FILE     first write this file, and do not remove it\n" CLI_STANDARD_HELP;

static int write_and_leave(const char *path) {
    static const char text[] = "probe\n";
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd < 0)
        return negative_errno();

    int r = fd_write_all(fd, text, strlen(text));
    if (close(fd) < 0 && r == 0)
        r = negative_errno();
    if (r < 0)
        (void) unlink(path);
    return r;
}

/* The file stays empty, so that an engine that is reading the directory does not take it for an input. */
static int make_and_remove(const char *directory) {
    AUTO_FREE char *nearest = directory_nearest(directory);
    AUTO_FREE char *path = path_join(nearest, ".fuzz-probe-XXXXXX");
    AUTO_CLOSE int fd = mkostemp(path, O_CLOEXEC);
    return fd < 0 || unlink(path) < 0 ? negative_errno() : 0;
}

static bool report(const char *path, int r) {
    if (r < 0)
        (void) printf("cannot write %s: %s\n", path, strerror(-r));
    return r == 0;
}

int main(int argc, char **argv) {
    enum {
        OPTION_LEAVE = OPTION_FIRST
    };
    static const struct option table[] = {
        { "leave", required_argument, NULL, OPTION_LEAVE },
        CLI_STANDARD_OPTIONS,
    };
    const char *leave = NULL;

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;) {
        if (option != OPTION_LEAVE)
            return cli_exit(cli_standard_option(option, help));
        leave = optarg;
    }
    if (!leave && optind == argc)
        return cli_usage("name a directory, or a file with --leave");
    for (int i = optind; i < argc; i++)
        if (argv[i][0] != '/')
            return cli_usage("'%s' is relative; write the directory's whole path", argv[i]);

    bool is_well = !leave || report(leave, write_and_leave(leave));
    for (int i = optind; i < argc; i++)
        is_well &= report(argv[i], make_and_remove(argv[i]));
    return cli_exit(is_well ? EXIT_SUCCESS : EXIT_FAILURE);
}
