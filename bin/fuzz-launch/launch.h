/* One launcher: what its parts share.
 *
 * It keeps nothing that matters in memory. Killed at any point, it leaves a row from which the
 * next launcher goes on. A part that returns a negative errno has left the reason in error. */
#pragma once

#include "cli/cli.h"
#include "db/attempt.h"
#include "db/change.h"
#include "db/standing.h"
#include "differential/transcript.h"
#include "outcome.h"
#include "relay.h"
#include "runner/runner.h"
#include "steer.h"

/* How often we measure, write and look at the row when nothing else wakes us. */
#define TICK (2 * SECOND)

typedef struct Launch {
    const char *instance;
    char *target_name;
    Strv command;    /* of a target that no source lists */
    bool existing;   /* another program has created the campaign */
    bool supervised; /* by systemd */
    ConfigChoice choice;

    Config config;
    int64_t config_changed_at;
    Target target;
    Db *db;
    Campaign campaign;
    const Runner *runner;
    Run run;
    Relay relay;
    Steering steering;
    Error error;

    int signals;
    int bell;
    int lock;
    Reason signalled; /* what a signal has asked for */
    char *stopped_by; /* who has left a stop note, which counts as such a signal */
    bool ready;       /* systemd has been told */
    char *status;     /* and this was the last that it was told */
    int64_t turn_counted_until;
} Launch;

/* launch.c: small steps that all the parts take. */

void launch_done(Launch *launch);

/* Passes on the result of a database call, and with a failure its message. */
int launch_db(Launch *launch, int r);

/* Reads the campaign's row again, and its stop note. DB_GONE if the database or the bell has been taken from
 * under us. */
int launch_refresh(Launch *launch);
void launch_read_stop_note(Launch *launch);
int launch_move(Launch *launch, const Move *move);

/* Reads the target afresh, with the campaign's overrides if there is a campaign. */
int launch_find_target(Launch *launch);

/* Whether the file has changed and can be read. While it has a mistake, we go on with what we have. */
bool launch_has_new_config(const Launch *launch);

/* Refuses a target whose limits are too small for its runner, or for us if they would be our own. */
int launch_check_limits(Launch *launch);

/* Why the campaign should not go on as it is: a signal, a request or its time; or REASON_NONE. */
Reason launch_intent(const Launch *launch);
const char *launch_actor(const Launch *launch, Reason reason);

/* Sleeps until a signal, the bell, a readable fd (which may be -1) or the monotonic deadline, and
 * keeps the relay flowing. Returns whether the bell rang. */
bool launch_sleep(Launch *launch, int fd, int64_t deadline);

/* Adds the time since the last call to the campaign's turn, along with what account holds. */
int launch_account(Launch *launch, CampaignUsage account);

/* Tells systemd how things stand; text may be NULL for the row's own description. */
void launch_notify(Launch *launch, bool ready, const char *text);

/* Whether systemd started us again after an earlier launcher, and not on someone's request. */
bool launch_is_restart(const Launch *launch);

/* Whether our unit is down because its launcher has given up, and not because someone has stopped it. */
bool launch_was_refused(const Launch *launch);

/* Whether fuzz-limit was killed on its way to setting our unit's limits, or was given none since the target
 * or the state could not be read at that moment. Any other failure of it means that this host cannot set
 * them. */
bool launch_lacks_limits(const Launch *launch);

/* What a request to stop means just now: a stop, a restart or the host's shutdown. */
Reason launch_stop_reason(const Launch *launch);

/* outlast.c */

/* Waits until the fault of the state directory that has stopped us, with the errno cause, is gone. Returns
 * the exit status. */
int outlast_state(Launch *launch, int cause);

/* The same for the configuration. */
int outlast_config(Launch *launch);

/* Sees to it that a stop which the database has not taken still holds. */
void outlast_note_stop(Launch *launch);

/* queue.c: waits until the engine may start, and returns 1; or 0 if this launcher's work is over. */
int queue_wait(Launch *launch);

/* dictionary.c: writes the words of the target's program to path, unless that has those of this build. */
int dictionary_make(Launch *launch, const char *path);

/* modules.c */

/* Turns the names in a new campaign's --modules into keys, or refuses one that the target does not have.
 * Returns whether that has changed the campaign's settings. */
int modules_settle(Launch *launch);

/* Starts the transcript of an attempt. For a fuzzer that will not list its modules, it has the configured
 * ones. */
void modules_expect(const Launch *launch, Transcript *transcript);

/* What an attempt has come to. */
typedef struct Result {
    int64_t number;
    Reason intent;
    Ending ending;
    Signs signs;
    int64_t crashes_before;
    int64_t saved_before;  /* what artifacts_newest() said before the start */
    bool orphan;           /* another launcher began it */
    int64_t excused_until; /* for a full disk, by the monotonic clock */
    int start_error;       /* the engine never started; error says why */
    bool rejected;         /* the database rejected a statement while the engine ran */
    Error rejection;

    /* What it has cost and found; see policy/yield.h. */
    int64_t run_time;
    int64_t cpu_time;
    int64_t reload_time;
    int64_t new_inputs; /* ABSENT unless they were counted */
    Growth growth;
} Result;

/* attempt.c: runs the engine until it has ended. */
int attempt_run(Launch *launch, Result *result);

/* warnings.c: warnings of a campaign's first attempt. The second is for when the engine begins to fuzz. */
void warn_at_start(const Launch *launch, const Result *result);
void warn_about_dictionary(const Launch *launch, const Result *result);

/* settle.c: records and clears away what an attempt has left, and moves the campaign on. */
int settle_attempt(Launch *launch, const Result *result);

/* The same for an attempt whose launcher died, if there is one. */
int settle_orphan(Launch *launch);

/* Moves a campaign whose engine is not running. detail may be NULL. */
int settle_idle(Launch *launch, Reason reason, const char *detail);

/* disk.c: notes whether the disk is full. There may be room again by the time that the engine gives up. */
void disk_look(const Launch *launch, Result *result);

/* Whether an attempt's failure is put down to a full disk; if so, adds that to its detail. */
bool disk_excuse(const Launch *launch, const Result *result, char **detail);

typedef struct Checked {
    int64_t cpu_time; /* which the campaign has been charged */
    int64_t failures; /* inputs, each of which is now a finding */
} Checked;

/* check.c: has each sanitised variant run the inputs of the corpus that it has not run yet. reason is why the
 * attempt has ended. What goes wrong is only a warning, and the next check makes up for it. */
Checked check_corpus(Launch *launch, const Result *result, Reason reason);

/* artifacts.c */

/* Records each artifact that crashwatch has missed. No engine may be running. */
int artifacts_sweep(Launch *launch);

/* Mirrors up to limit recorded artifacts, or with ABSENT all. */
void artifacts_mirror(Launch *launch, int64_t limit);

/* When the engine last saved a failing input, be it a new one or one that it had saved before; 0 if
 * never. ret_name may be NULL; the caller frees the name, which is NULL with 0. */
int64_t artifacts_newest(const Launch *launch, char **ret_name);

/* Whether the artifact of that name is a copy of an input of a native engine's corpus. */
bool artifacts_is_in_corpus(const Launch *launch, const char *name);

/* Moves the corpus input from which the artifact of that name came aside, if it fails alone too.
 * Returns whether it did. */
bool artifacts_set_aside(Launch *launch, const char *name);

/* Makes a finding of a file of the corpus on which a variant has failed. Returns 1, or 0 if it is gone. */
int artifacts_copy_from_corpus(Launch *launch, const char *path, Kind kind, const Target *variant);

/* Moves the file aside if it is to be kept, or else removes it. */
void artifacts_remove_from_corpus(const Launch *launch, const char *path, bool keep);
