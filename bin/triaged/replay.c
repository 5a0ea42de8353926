/* fuzz-triage VERB ... INPUT -- fuzz-exec CAMPAIGN */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "process/spawn.h"
#include "triaged.h"

#define LOOK_INTERVAL SECOND

char *triage_scratch(const Triage *triage, const char *name) {
    return path_join(triage->staging.path, name);
}

void replay_done(Replay *replay) {
    strv_done(&replay->options);
    json_decref(replay->finding);
    free(replay->problem);
    free(replay->stamp);
    free(replay->first_bad_revision);
    free(replay->last_good_revision);
}

static Strv replay_argv(const Triage *triage, const Replay *replay) {
    const char *pattern = config_pattern(&triage->daemon.config, replay->target);
    Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-triage"));
    strv_extend(&argv, &replay->options);
    /* fuzz-exec keeps the time: it knows the target's timeout, and can see into a container. */
    strv_add_all(&argv, "--budget=1d", "--target", replay->target);
    if (pattern)
        strv_addf(&argv, "--pattern=%s", pattern);
    strv_add_all(&argv, replay->input, "--");
    strv_take(&argv, process_sibling("fuzz-exec"));
    cli_config_forward(&triage->daemon.choice, &argv);
    strv_add(&argv, "--helper");
    if (replay->build > 0)
        strv_addf(&argv, "--build=%" PRId64, replay->build);
    strv_take(&argv, replay->campaign_id != ABSENT ? xasprintf("%" PRId64, replay->campaign_id)
                                                   : xstrdup(replay->target));
    return argv;
}

static int await(Triage *triage, const Replay *replay, pid_t pid) {
    Daemon *daemon = &triage->daemon;
    int64_t crash_id;
    int status;

    while ((status = process_poll(pid)) == -EAGAIN) {
        daemon_sleep(daemon, -1, time_monotonic() + LOOK_INTERVAL);
        const int urgency = replay->yields > 0 ? queue_next(daemon->db, &triage->strangers, &crash_id) : -1;
        if (daemon->stopping || (urgency >= 0 && urgency < (int) replay->yields)) {
            (void) kill(pid, SIGTERM);
            (void) process_wait(pid);
            return -ECANCELED;
        }
    }
    return status;
}

static char *read_back(int fd) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    if (lseek(fd, 0, SEEK_SET) == 0)
        (void) fd_read_all(fd, EVENT_SIZE_MAX, &text);
    return xstrndup(buffer_text(&text), text.size - (text.size > 0 && text.data[text.size - 1] == '\n'));
}

int replay_run(Triage *triage, Replay *replay) {
    CLEANUP(strv_done) Strv argv = replay_argv(triage, replay);
    AUTO_CLOSE int out = memfd_create("finding", MFD_CLOEXEC), err = memfd_create("problem", MFD_CLOEXEC);
    const int64_t began = time_monotonic();

    replay->stamp = xstrdup(build_stamp(triage, replay->target, replay->campaign_id, false) ?: "");
    const pid_t pid =
        process_spawn(&(Spawn){ .argv = &argv, .fds = { SPAWN_NULL, out, err }, .orphan_signal = SIGTERM });
    const int status = pid < 0 ? pid : await(triage, replay, pid);
    if (status == -ECANCELED)
        return status;

    AUTO_FREE char *printed = read_back(out);
    AUTO_JSON json_t *finding = status == 0 ? json_loads(printed, 0, NULL) : NULL;
    const char *verdict = json_get_text(finding, "verdict");
    replay->spent = time_monotonic() - began;
    if (verdict && !streq(verdict, "inconclusive"))
        replay->finding = TAKE(finding);
    else if (verdict)
        replay->problem = xstrdup("inconclusive: the replay was kept from running");
    else
        replay->problem =
            status < 0 ? xasprintf("cannot run %s: %s", argv.items[0], strerror(-status)) : read_back(err);
    return 0;
}
