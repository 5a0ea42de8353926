#include <string.h>

#include "base/path.h"
#include "unit-file.h"
#include "verbs.h"

int verb_generate(const Options *options) {
    CLEANUP(config_done) Config config = { 0 };
    int status = cli_config_load(&options->config, &config);
    if (status != EXIT_SUCCESS)
        return status;

    AUTO_FREE char *dir = path_absolute(options->argument);
    CLEANUP(timer_list_done) TimerList timers = timer_list(&config);
    for (const Timer *timer = timers.items; timer < timers.items + timers.count; timer++) {
        const int r = timer->problem ? 0 : unit_file_write(timer, dir);
        if (r < 0)
            return cli_fail(EXIT_FAILURE, "cannot write a timer in %s: %s", dir, strerror(-r));
        if (timer->problem)
            status = cli_fail(EXIT_CONFIG, "%s", timer->problem);
    }
    return status;
}
