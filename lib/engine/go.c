/* Go's own fuzzing, for a program from 'go test -c -fuzz': its command lines, and what its output says. */
#include "engine/go.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/path.h"
#include "base/text.h"
#include "engine/complaint.h"

/* Go itself gives up on an input after this long. */
#define TIMEOUT (10 * SECOND)

/* Puts the input $1 in the place $2, and runs the other words. */
static const char replay_script[] = "ln -sf \"$1\" \"$2\" && shift 2 && exec \"$@\"";

/* With the go command, since the reader of a bug report has the module and not our program. */
static ByHand replay_by_hand(const Target *target, const char *place, const char *pattern) {
    ByHand by_hand = { .directory = path_join(target->directory, target->go.package) };

    by_hand.place = path_join(by_hand.directory, place);
    strv_add_all(&by_hand.words, "go", "test", "-run", pattern);
    if (target->go.tags)
        strv_add_all(&by_hand.words, "-tags", target->go.tags);
    strv_extend(&by_hand.words, &target->engine_args);
    return by_hand;
}

static void set_up_replay(EngineSetup *setup, const Target *target, const char *folder) {
    AUTO_FREE char *place = xasprintf(GO_SEEDS "/%s/input", target->go.function);
    AUTO_FREE char *pattern = xasprintf("^%s$/^input$", target->go.function);
    CLEANUP(strv_done) Strv command = { 0 };

    strv_add_all(&command, "env", "-C", folder, "/bin/sh", "-c", replay_script, "sh", "{input}", place);
    const size_t program_at = command.count;
    strv_extend(&command, &target->command);
    strv_addf(&command, "-test.run=%s", pattern);
    strv_extend(&command, &target->engine_args);
    engine_replay_each(setup, &command, "{input}", false);
    setup->one.program_at = program_at;
    setup->by_hand = replay_by_hand(target, place, pattern);
}

static void set_up_fuzzing(EngineSetup *setup, const Target *target, const char *folder, const char *work) {
    Strv *command = &setup->command;

    setup->workers = engine_cores(&target->settings);
    strv_add_all(command, "env", "-C", folder);
    strv_extend(command, &target->command);
    /* Both are regular expressions. The first keeps the package's other tests from running. */
    strv_add(command, "-test.run=^$");
    strv_addf(command, "-test.fuzz=^%s$", target->go.function);
    strv_addf(command, "-test.fuzzcachedir=%s/" GO_CACHE, work);
    strv_addf(command, "-test.parallel=%" PRId64, setup->workers);
    /* Go's minimiser accepts any failure, and so may trade a rare bug for a common one. It would also
     * hide which input of the corpus has failed. Triage minimises instead. */
    strv_add(command, "-test.fuzzminimizetime=0s");
    strv_extend(command, &target->engine_args);
}

static int set_up(EngineSetup *setup, const Target *target, const Places *places, Error *error) {
    AUTO_FREE char *folder = xasprintf("%s/" GO_MODULE "/%s", places->work, target->go.package);
    (void) error;

    setup->has_work = true;
    setup->rss_limit = ABSENT;
    setup->timeout = TIMEOUT;
    if (setup->purpose == PURPOSE_FUZZ)
        set_up_fuzzing(setup, target, folder, places->work);
    else
        set_up_replay(setup, target, folder);
    return 0;
}

/* A reason that ends in a colon goes on in the next line. */
static void refuse_start(Signs *signs, const char *reason) {
    /* Whatever the target has logged so far did not stop it. */
    if (!signs->misconfigured)
        complaint_withdraw(signs);
    signs->misconfigured = true;
    if (endswith(reason, ":"))
        complaint_begin(signs, reason);
    else
        signs_complain(signs, reason, true);
}

/* seed is FUNCTION/seed#N or FUNCTION/FILE. Go offers no way to leave it out. */
static void read_failing_seed(Signs *signs, const char *seed) {
    const char *added = strstr(seed, "/seed#");
    AUTO_FREE char *reason =
        added ? xasprintf("%.*s fails on %s of its f.Add calls; mend the bug, or take that seed out:",
                          (int) (added - seed), seed, added + 1)
              : xasprintf("it fails on " GO_SEEDS "/%s; mend the bug, or move that file away:", seed);
    refuse_start(signs, reason);
}

bool go_read_line(Signs *signs, const char *line) {
    const char *text = line + strspn(line, " \t"), *rest;

    if ((rest = startswith(line, "fuzz: elapsed: "))) {
        signs->reports++;
        signs->alive = true;
        signs->fuzzing |= strstr(rest, ", now fuzzing ") || strstr(rest, ", execs: ");
    } else if ((rest = startswith(text, "Failing input written to ")))
        (void) snprintf(signs->artifact, sizeof signs->artifact, "%s", path_basename(rest));
    else if ((rest = startswith(line, "failure while testing seed corpus entry: ")))
        read_failing_seed(signs, rest);
    else if (startswith(text, "--- FAIL: Fuzz") && !signs->has_error)
        complaint_begin(signs, text);
    else if (startswith(line, "testing: warning: no fuzz tests to fuzz"))
        refuse_start(signs, "its program lacks the fuzz function; build it again");
    else if (streq(line, "PASS"))
        signs->limit_reached |= !signs->misconfigured;
    else
        return startswith(text, "--- FAIL: Fuzz") != NULL;
    return true;
}

static void read_line(Signs *signs, const char *line) {
    const char *reason;

    signs->alive |= startswith(line, ENGINE_RUNNING) != NULL;
    if (streq(line, "PASS") && !signs->alive)
        refuse_start(signs, "the fuzz function was skipped, by f.Skip or by TestMain");
    /* Go fails the test for an input that it cannot parse, which says nothing of the target. */
    if (strstr(line, ": \"" GO_SEEDS "/") && (reason = strstr(line, "/input\": "))) {
        AUTO_FREE char *message = xasprintf("Go cannot read it%s", reason + strlen("/input\""));
        refuse_start(signs, message);
    }
    if (!go_read_line(signs, line))
        complaint_read_line(signs, line);
}

const Engine go_engine = {
    .rewrites_inputs = true,
    .read_line = read_line,
    .set_up = set_up,
    .limit_flags = { "fuzztime" },
    .lay_out = go_lay_out,
};
