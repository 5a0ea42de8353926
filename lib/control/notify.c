#include "control/notify.h"

#include <signal.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "process/spawn.h"

pid_t notify_start(const Config *config, const Receiver *receiver, const char *event, int outcome) {
    AUTO_FREE char *directory = path_dirname(config->path);
    AUTO_CLOSE int input = fd_of_data(event, strlen(event));
    CLEANUP(strv_done) Strv argv = { 0 }, env = { 0 };

    if (input < 0)
        return input;
    strv_take(&argv, process_sibling("fuzz-notify"));
    if (receiver->fixes)
        strv_add(&argv, "--fixes");
    strv_add_all(&argv, "--severity", severity_names[receiver->severity], "--retries=0", "--json", "--");
    strv_extend(&argv, &receiver->command);
    /* The URL may hold a secret, and every user can read a process's arguments. */
    strv_add_array(&env, (const char *const *) environ);
    env_unset(&env, "FUZZPIPE_WEBHOOK");
    if (receiver->url)
        env_set(&env, "FUZZPIPE_WEBHOOK", receiver->url);
    return process_spawn(&(Spawn){ .argv = &argv,
                                   .env = &env,
                                   .directory = directory,
                                   .fds = { input, outcome },
                                   .orphan_signal = SIGTERM });
}
