/* AFL++'s command lines, and what its output says of its state. */
#include "engine/aflpp.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/path.h"
#include "base/text.h"
#include "engine/complaint.h"
#include "process/sanitizers.h"

enum {
    DEFAULT_MAX_LEN = 1024 * 1024,
    DEFAULT_TIMEOUT_MSEC = 1000,
    /* AFL++ calls an input a hang by the clock. A replay must outlast that by far to confirm it. */
    CONFIRM_FACTOR = 5,
};

/* Runs afl-fuzz, $2, as one main worker and $1 - 1 secondary ones. If one fails, the others are stopped. On
 * SIGTERM the shell waits, so that each can write its last figures. */
static const char team_script[] = "n=$1 afl=$2; shift 2; trap : TERM\n"
                                  "while [ $((n -= 1)) -gt 0 ]; do\n"
                                  "  { trap : TERM; \"$afl\" -S " AFLPP_SECONDARY "$n \"$@\" || kill 0; } &\n"
                                  "done\n"
                                  "\"$afl\" -M " AFLPP_MAIN " \"$@\"; status=$?; kill 0; wait; exit $status";

/* Keep this list short: a variable that afl-fuzz does not know costs two seconds at each start. */
static const char *const variables[] = {
    "AFL_NO_UI=1",
    "AFL_AUTORESUME=1",
    "AFL_NO_CRASH_README=1",
    /* The budget places the work. Pinned, it would find every core taken. */
    "AFL_NO_AFFINITY=1",
    "AFL_SKIP_CPUFREQ=1",
    "AFL_ALLOW_TMP=1",
};

/* afl-fuzz gives a sanitizer its options only if the variable is not set, so we give them all. These decide
 * what is a failure, and so hold for a replay too. */
static void set_failures(Strv *env) {
    sanitizers_default(env, "detect_leaks=0:allocator_may_return_null=1");
    sanitizer_prepend(env, "ASAN_OPTIONS", "detect_odr_violation=0");
}

/* The options for fuzzing, where nobody reads a report and each failure must end in a signal. The last ones
 * overrule the user's, since afl-fuzz refuses to start without them. */
static void set_silent_failures(Strv *env) {
    set_failures(env);
    sanitizers_default(env, "malloc_context_size=0:handle_segv=0:handle_sigbus=0:handle_abort=0:"
                            "handle_sigfpe=0:handle_sigill=0");
    sanitizers_force(env, "abort_on_error=1:symbolize=0");
    sanitizer_append(env, "MSAN_OPTIONS", "exit_code=86");
}

/* The value of a flag in engine-args, or NULL. */
static const char *given_value(const Target *target, const char *flag) {
    for (size_t i = 0; i < target->engine_args.count; i++) {
        const char *rest = startswith(target->engine_args.items[i], flag);
        if (rest && rest[0] != '\0')
            return rest;
        if (rest)
            return target->engine_args.items[i + 1] ?: "";
    }
    return NULL;
}

static int64_t timeout_msec(const Target *target) {
    const long given = strtol(given_value(target, "-t") ?: "", NULL, 10);
    return given > 0 && given < INT32_MAX ? given : DEFAULT_TIMEOUT_MSEC;
}

static void set_environment(Strv *env, const Target *target) {
    CLEANUP(strv_done) Strv ours = { 0 };

    for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
        env_put(&ours, variables[i]);
    /* Its own limit is ten times -t, in which a busy host may not start the program. */
    strv_addf(&ours, "AFL_FORKSRV_INIT_TMOUT=%" PRId64, MAX(MINUTE / MSEC, 10 * timeout_msec(target)));
    env_merge(&ours, env);
    env_merge(env, &ours);
    set_silent_failures(env);
    /* afl-cmin finds afl-showmap by this. */
    if (target->engine_path) {
        AUTO_FREE char *path =
            xasprintf("%s:%s", target->engine_path, env_get(env, "PATH") ?: "/usr/bin:/bin");
        env_set(env, "PATH", path);
    }
}

/* These flags would move its figures and findings away from where we look for them. */
static int refuse_our_flags(const Target *target, Error *error) {
    static const char *const flags[] = { "-i", "-o", "-M", "-S" };
    for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
        if (given_value(target, flags[i]))
            return error_set(
                error, -EINVAL,
                "engine-args cannot have %s; give inputs in seeds:, and workers in cpus:", flags[i]);
    return 0;
}

static int set_up_fuzzing(EngineSetup *setup, const Target *target, const char *work, Error *error) {
    const int64_t cores = engine_cores(&target->settings);
    Strv *command = &setup->command;
    AUTO_FREE char *program = NULL;

    const int r = refuse_our_flags(target, error) ?: aflpp_preflight(target, &setup->env, &program, error);
    if (r < 0)
        return error_set(error, r, "%s: %s", target->name, error->message);
    if (cores > 1) {
        setup->workers = cores;
        strv_add_all(command, "/bin/sh", "-c", team_script, "sh");
        strv_addf(command, "%" PRId64, cores);
    }
    strv_add_all(command, program, "-i", setup->corpus, "-o", work);
    strv_extend(command, &target->engine_args);
    if (!given_value(target, "-p"))
        strv_add(command, "-pexplore");
    if (!given_value(target, "-t"))
        strv_addf(command, "-t%d+", DEFAULT_TIMEOUT_MSEC);
    if (!given_value(target, "-G"))
        strv_addf(command, "-G%" PRId64, target->max_len != ABSENT ? target->max_len : DEFAULT_MAX_LEN);
    setup->has_work = setup->needs_input = true;
    return 0;
}

/* The first words of a command that does not say by itself that it has started. */
static void announce(Strv *command) {
    static const char script[] = "echo \"" ENGINE_RUNNING "$1\"; exec \"$@\"";
    strv_add_all(command, "/bin/sh", "-c", script, "sh");
}

static void set_up_merge(EngineSetup *setup, const char *artifacts) {
    announce(&setup->command);
    strv_add_all(&setup->command, "afl-cmin", "-i", setup->corpus, "-o");
    strv_take(&setup->command, path_join(artifacts, ENGINE_MERGED));
    strv_add(&setup->command, "-t");
    /* The screening's timeout, so that a busy host does not drop an input that has passed it. */
    strv_addf(&setup->command, "%" PRId64, setup->timeout / MSEC);
    setup->uses_shell = true;
}

/* afl-cmin drops failing inputs silently, so a screening replays them all first. It counts failures as
 * afl-fuzz does: a signal or a timeout is one, and a leak or an exit status is not. AFL++'s driver can run
 * the inputs that are named in one process, but does not say which of them fails. */
static void set_up_screen(EngineSetup *setup, const Target *target) {
    const bool has_driver =
        target->command.count == 1 && strv_contains(&target->replayer, target->command.items[0]);
    CLEANUP(strv_done) Strv command = { 0 };

    set_silent_failures(&setup->env);
    if (has_driver && setup->inputs.count > 0) {
        announce(&setup->command);
        strv_extend(&setup->command, &target->command);
        strv_extend(&setup->command, &setup->inputs);
        return;
    }
    strv_add_all(&command, "timeout", "--foreground", "--kill-after=5");
    strv_addf(&command, "%" PRId64, setup->timeout / SECOND);
    strv_extend(&command, &target->command);
    /* AFL++'s driver, which is its own replayer, reads standard input only under afl-fuzz. */
    if (has_driver)
        strv_add(&command, "@@");
    engine_replay_each(setup, &command, "@@", true);
}

static void set_up_replay(EngineSetup *setup, const Target *target) {
    set_failures(&setup->env);
    sanitizers_default(&setup->env, "handle_abort=1:handle_sigill=1");
    /* A user's symbolize=0 is there because afl-fuzz demands it. */
    sanitizers_force(&setup->env, "symbolize=1");
    if (target->replayer.count > 0)
        engine_replay_each(setup, &target->replayer, "{input}", false);
    else
        engine_replay_each(setup, &target->command, "@@", true);
}

static bool names_input(const Strv *command) {
    STRV_FOREACH (word, command)
        if (strstr(word, "@@"))
            return true;
    return false;
}

/* fuzz-cov takes the place of afl-fuzz, and so needs neither that program nor its settings of the host. */
static int set_up_measuring(EngineSetup *setup, const Target *target, Error *error) {
    if (given_value(target, "-f") && !names_input(&target->command))
        return error_set(
            error, -ENOTSUP,
            "it reads its inputs from the file that -f names; have it read @@ or standard input");
    set_failures(&setup->env);
    strv_add_all(&setup->command, target->command.items[0], setup->corpus, "--");
    strv_add_array(&setup->command, (const char *const *) target->command.items + 1);
    return 0;
}

static int set_up(EngineSetup *setup, const Target *target, const Places *places, Error *error) {
    setup->rss_limit = ABSENT;
    setup->timeout = MAX(timeout_msec(target), DEFAULT_TIMEOUT_MSEC) * MSEC * CONFIRM_FACTOR;
    if (setup->measures)
        return set_up_measuring(setup, target, error);
    if (setup->purpose == PURPOSE_SCREEN) {
        set_up_screen(setup, target);
        return 0;
    }
    if (purpose_is_replay(setup->purpose)) {
        set_up_replay(setup, target);
        return 0;
    }

    set_environment(&setup->env, target);
    if (setup->purpose == PURPOSE_MERGE)
        set_up_merge(setup, places->artifacts);
    const int r = setup->purpose == PURPOSE_FUZZ ? set_up_fuzzing(setup, target, places->work, error) : 0;
    strv_add(&setup->command, "--");
    strv_extend(&setup->command, &target->command);
    return r;
}

/* afl-fuzz prints colours even into a pipe. */
static char *without_colours(const char *line) {
    char *plain = xstrdup(line), *to = plain;
    for (const char *at = line; *at;)
        if (at[0] == '\033' && at[1] == '[') {
            at += 2 + strspn(at + 2, "0123456789;?");
            at += *at != '\0';
        } else if ((unsigned char) *at++ >= ' ')
            *to++ = at[-1];
    *to = '\0';
    return plain;
}

/* An input that fails as AFL++ starts, be it a seed or an old one under a new build, is only skipped. */
static void read_dry_run(Signs *signs, const char *line) {
    const char *name = startswith(line, "[*] Attempting dry run with '");
    const char *end = name ? strrchr(name, '\'') : NULL;
    const char *warning = startswith(line, "[!] WARNING: Test case ") ?: "";

    if (end)
        (void) snprintf(signs->tried, sizeof signs->tried, "%.*s", (int) (end - name), name);
    signs->tried_crashes = strstr(warning, "results in a crash") != NULL;
    signs->tried_hangs = strstr(warning, "results in a timeout") != NULL;
}

/* AFL++ fuzzes on without the entries that it cannot read. It ends only if it cannot open the file. */
static void read_dictionary_line(Signs *signs, const char *line) {
    const char *warning = startswith(line, "[!] WARNING: ");

    signs->blames_dictionary |= strstr(line, "src/afl-fuzz-extras.c") != NULL;
    if (warning && !signs->dictionary_fault[0] &&
        (strstr(warning, " in line ") || startswith(warning, "No usable data in ")))
        (void) snprintf(signs->dictionary_fault, sizeof signs->dictionary_fault, "%s", warning);
}

/* The target's own output does not come this way. */
static void read_line(Signs *signs, const char *coloured) {
    AUTO_FREE char *line = without_colours(coloured);
    const char *cause = strstr(line, "PROGRAM ABORT : ") ?: strstr(line, "SYSTEM ERROR : ");
    const char *system_says = startswith(line + strspn(line, " "), "OS message : ");

    read_dry_run(signs, line);
    read_dictionary_line(signs, line);
    if (startswith(line, ENGINE_RUNNING))
        (void) snprintf(signs->tried, sizeof signs->tried, "%s", path_basename(line));
    signs->fuzzing |=
        strstr(line, "[+] All set and ready to roll") || strstr(line, "[*] Fuzzing test case #");
    signs->alive |= signs->fuzzing || startswith(line, ENGINE_RUNNING);
    signs->limit_reached |=
        strstr(line, "+++ Testing aborted programmatically") || endswith(line, " limit was reached");
    /* One worker's failure or limit is what has stopped the others. */
    signs->interrupted = !cause && !signs->has_error && !signs->limit_reached &&
                         (signs->interrupted || strstr(line, "+++ Testing aborted by user"));
    signs->no_good_input |=
        cause && (strstr(cause, "one valid input seed") || strstr(cause, "All test cases time out"));
    signs->misconfigured |= cause && !signs->fuzzing;
    signs_complain(signs, cause ? strchr(cause, ':') + 2 : line, cause != NULL);
    /* The last line of a SYSTEM ERROR. */
    if (system_says && signs->has_error)
        complaint_extend(signs, system_says);
}

const Engine aflpp_engine = {
    .can_merge = true,
    .has_dictionary_levels = true,
    .read_line = read_line,
    .set_up = set_up,
    .preflight = aflpp_preflight,
    .counts_edges = true,
    .has_sancov = true,
    .lever_flags = { [LEVER_DICTIONARY] = { "-x", NULL } },
    .limit_flags = { "-V", "-E" },
    .read_progress = aflpp_read_progress,
};
