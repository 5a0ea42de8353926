/* fuzzlog2prom: engine output → Prometheus text, and events. */
#include <fcntl.h>

#include "cli/cli.h"
#include "filter.h"

static int run(const Options *options) {
    if (!options->log)
        return filter_run(options, STDIN_FILENO);
    /* Opening a FIFO waits for a writer, which --drain must not. */
    AUTO_CLOSE int fd =
        open(options->log, O_RDONLY | O_CLOEXEC | O_NOCTTY | (options->drain ? O_NONBLOCK : 0));
    return fd < 0 ? cli_fail(EXIT_FAILURE, "cannot read %s: %m", options->log) : filter_run(options, fd);
}

int main(int argc, char **argv) {
    CLEANUP(options_done) Options options = { 0 };
    const int status = options_parse(argc, argv, &options);
    return cli_exit(status == CLI_CONTINUE ? run(&options) : status);
}
