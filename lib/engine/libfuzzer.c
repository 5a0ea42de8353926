/* libFuzzer's command line. */
#include <inttypes.h>
#include <signal.h>

#include "base/path.h"
#include "base/text.h"
#include "engine/libfuzzer.h"

enum {
    /* libFuzzer's own 1200 s would outlast a turn, so that a hang was never reported. */
    DEFAULT_TIMEOUT_SECONDS = 60,
    DEFAULT_RSS_LIMIT_MB = 2048,
    /* It looks at its size only once a second, and in fork mode its parent needs room too. */
    RSS_PERCENT_OF_MEMORY = 80,
};

static int64_t number_or(const char *text, int64_t fallback) {
    int64_t value;
    return text && parse_integer(text, 0, INT32_MAX, &value) == 0 ? value : fallback;
}

/* The value of the last flag that starts with prefix, as libFuzzer takes it. */
static const char *flag_value(const Strv *command, const char *prefix) {
    const char *value = NULL;
    STRV_FOREACH (argument, command)
        value = startswith(argument, prefix) ?: value;
    return value;
}

/* Returns the limit for each process in MiB: wish, or less if the target's memory has no room for that. A
 * wish of 0 is libFuzzer's "no limit". */
static int64_t fit_rss_limit(EngineSetup *setup, const Settings *settings, int64_t processes, int64_t wish) {
    const int64_t room = MAX(settings->memory / MIB * RSS_PERCENT_OF_MEMORY / 100 / processes, 1);
    const int64_t limit = wish > 0 ? MIN(wish, room) : MIN(room, INT32_MAX);
    setup->rss_limit = limit * MIB * processes;
    return limit;
}

/* Moves what libFuzzer is told to ignore to rest, so that ours can go before it. */
static void split_off_ignored(Strv *command, Strv *rest) {
    CLEANUP(strv_done) Strv all = *command;
    *command = (Strv){ 0 };
    STRV_FOREACH (argument, &all)
        strv_add(rest->count > 0 || streq(argument, LIBFUZZER_IGNORE_REST) ? rest : command, argument);
}

static bool is_only_for_fuzzing(const char *argument) {
    static const char *const prefixes[] = {
        "-fork=",
        "-jobs=",
        "-workers=",
        "-runs=",
        "-max_total_time=",
        "-merge",
        "-minimize_crash=",
        "-dict=",
        "-timeout=",
        "-artifact_prefix=",
        "-print_final_stats=",
        "-ignore_crashes=",
        "-max_len=",
        "-verbosity=", /* at 0, it would not say that it has started */
    };
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (startswith(argument, prefixes[i]))
            return true;
    return false;
}

/* The last words of a command that is not to fuzz. */
static void add_inputs(Strv *command, const EngineSetup *setup, const char *artifacts) {
    /* The last value counts, so this also overrules a script's. */
    if (purpose_is_replay(setup->purpose))
        strv_add(command, "-close_fd_mask=0");
    if (setup->purpose == PURPOSE_REPLAY) {
        strv_add(command, "-timeout=0");
        strv_extend(command, &setup->inputs);
        return;
    }
    strv_addf(command, "-timeout=%" PRId64, setup->timeout / SECOND);
    strv_addf(command, "-artifact_prefix=%s/", artifacts);
    strv_add(command, setup->purpose == PURPOSE_MERGE ? "-merge=1" : "-runs=0");
    if (setup->purpose == PURPOSE_MERGE)
        strv_take(command, path_join(artifacts, ENGINE_MERGED));
    strv_add(command, setup->corpus);
}

static void drop_fuzzing(EngineSetup *setup, const char *directory) {
    CLEANUP(strv_done) Strv all = setup->command;

    setup->command = (Strv){ 0 };
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || !(is_only_for_fuzzing(all.items[i]) || libfuzzer_word_is_corpus(&all, i, directory)))
            strv_add(&setup->command, all.items[i]);
}

/* For a command without -fork=. Its -jobs= become fork workers, since jobs write their logs where the engine
 * may not, and report only when they end. */
static int64_t usual_workers(const Strv *command, const Settings *settings, int64_t jobs) {
    const int64_t cores = engine_cores(settings);
    if (jobs > 0)
        return MIN(jobs, number_or(flag_value(command, "-workers="), 0) ?: cores);
    return cores > 1 ? cores : 0;
}

/* directory is where it runs, or NULL if that is not on this host. */
static void add_flags(EngineSetup *setup, const Settings *settings, const char *artifacts,
                      const char *directory) {
    CLEANUP(strv_done) Strv ignored = { 0 };
    Strv *command = &setup->command;

    split_off_ignored(command, &ignored);
    const bool behind_cargo = libfuzzer_is_behind_cargo(command);
    if (behind_cargo && !strv_contains(command, "--"))
        strv_add(command, "--");
    const int64_t jobs = number_or(flag_value(command, "-jobs="), 0);
    const int64_t given = number_or(flag_value(command, "-fork="), ABSENT);
    const int64_t wanted = given != ABSENT ? given : usual_workers(command, settings, jobs);
    setup->workers = MAX(wanted, setup->carry_on);
    if (jobs > 0)
        strv_add(command, "-jobs=0");
    if (setup->workers > MAX(given, 0))
        strv_addf(command, "-fork=%" PRId64, setup->workers);
    if (setup->carry_on)
        strv_add(command, "-ignore_crashes=1");

    const int64_t processes = MAX(setup->workers, 1);
    const int64_t wish = number_or(flag_value(command, "-rss_limit_mb="), 0);
    strv_addf(command, "-rss_limit_mb=%" PRId64, fit_rss_limit(setup, settings, processes, wish));
    setup->timeout = (number_or(flag_value(command, "-timeout="), 0) ?: DEFAULT_TIMEOUT_SECONDS) * SECOND;
    if (!flag_value(command, "-timeout="))
        strv_addf(command, "-timeout=%d", DEFAULT_TIMEOUT_SECONDS);
    strv_add(command, "-print_final_stats=1");

    /* -exact_artifact_path= overrules the prefix, and an empty value cannot undo it. So it is replaced. */
    for (size_t i = 0; i < command->count; i++)
        if (startswith(command->items[i], "-exact_artifact_path="))
            str_replace(&command->items[i], xasprintf("-artifact_prefix=%s/", artifacts));
    strv_addf(command, "-artifact_prefix=%s/", artifacts);

    char *own = setup->purpose == PURPOSE_FUZZ ? libfuzzer_own_corpus(command, directory) : NULL;
    if (setup->purpose != PURPOSE_FUZZ) {
        drop_fuzzing(setup, directory);
        add_inputs(command, setup, artifacts);
        /* A launcher may add a corpus of its own, as cargo-fuzz does. */
        if (ignored.count == 0 && (behind_cargo || !directory))
            strv_add(command, LIBFUZZER_IGNORE_REST);
    } else if (own)
        str_replace(&setup->corpus, own);
    else if (setup->corpus)
        strv_add(command, setup->corpus);
    strv_extend(command, &ignored);
}

static void set_flags(EngineSetup *setup, const Settings *settings, const char *artifacts) {
    add_flags(setup, settings, artifacts, NULL);
}

static int set_up(EngineSetup *setup, const Target *target, const Places *places, Error *error) {
    (void) error;
    strv_extend(&setup->command, &target->command);
    add_flags(setup, &target->settings, places->artifacts, target->directory);
    setup->uses_shell =
        setup->purpose == PURPOSE_MERGE || (setup->purpose == PURPOSE_FUZZ && setup->workers > 0);
    return 0;
}

/* The variable's value, or else what script writes as its default: ${NAME:-1024}. */
static int64_t variable_number(const Strv *env, const char *script, const char *name, int64_t fallback) {
    AUTO_FREE char *pattern = xasprintf("${%s:-", name);
    const char *at = strstr(script, pattern);
    AUTO_FREE char *preset = at ? xstrndup(at + strlen(pattern), strcspn(at + strlen(pattern), "}")) : NULL;
    return number_or(env_get(env, name), number_or(preset, fallback));
}

static void set_number(Strv *env, const char *name, int64_t value) {
    AUTO_FREE char *text = xasprintf("%" PRId64, value);
    env_set(env, name, text);
}

/* Puts words before the flag for the artifacts, which marks the engine's command in a script. */
static bool add_to_script(Strv *command, const char *words) {
    for (size_t i = command->count; i-- > 0;) {
        const char *script = command->items[i], *at = NULL;
        for (const char *found = script; (found = strstr(found, "-artifact_prefix=")); found++)
            at = found - (found > script && strchr("\"'", found[-1]));
        if (at) {
            str_replace(&command->items[i], xasprintf("%.*s%s %s", (int) (at - script), script, words, at));
            return true;
        }
    }
    return false;
}

/* The word after the script's last exec, if it is a plain path. */
static char *program_of(const char *script) {
    const char *word = NULL;
    for (const char *at = script; (at = strstr(at, "exec /")); at++)
        word = at + strlen("exec ");
    const size_t size = word ? strcspn(word, " \t\n$`\"'") : 0;
    return size > 0 && word[size] == ' ' ? xstrndup(word, size) : NULL;
}

/* Puts the flags and inputs of a replay into the script, and has libFuzzer ignore the flags and the corpus
 * that follow them. */
static void replay_in_script(EngineSetup *setup, const char *script, const char *artifacts) {
    CLEANUP(strv_done) Strv flags = { 0 };
    char *program = program_of(script);

    strv_addf(&flags, "-rss_limit_mb=%s", env_get(&setup->env, "LIBFUZZ_RSS_LIMIT_MB"));
    strv_addf(&flags, "-malloc_limit_mb=%" PRId64,
              variable_number(&setup->env, script, "LIBFUZZ_MALLOC_LIMIT_MB", 0));
    strv_addf(
        &flags, "-detect_leaks=%" PRId64,
        variable_number(&setup->env, script, "LIBFUZZ_DETECT_LEAKS", !strstr(script, "-detect_leaks=0")));
    add_inputs(&flags, setup, artifacts);
    if (program) {
        strv_take(&setup->direct, program);
        strv_extend(&setup->direct, &flags);
    }

    AUTO_FREE char *joined = strv_join(&flags, " ");
    AUTO_FREE char *words = xasprintf("-fork=0 -jobs=0 -runs=1 %s " LIBFUZZER_IGNORE_REST, joined);
    if (!add_to_script(&setup->command, words))
        strv_done(&setup->command);
}

/* bitcoinfuzz's convention: LIBFUZZ_NAME gives the flag -name. Left alone, it forks a worker for
 * each core of the host whenever it cannot read a quota of a core or more. */
static void set_variables(EngineSetup *setup, const Settings *settings, const char *script,
                          const char *artifacts) {
    const int64_t workers =
        MAX(number_or(env_get(&setup->env, "LIBFUZZ_FORKS"), engine_cores(settings)), setup->carry_on);
    const int64_t wish = variable_number(&setup->env, script, "LIBFUZZ_RSS_LIMIT_MB", DEFAULT_RSS_LIMIT_MB);

    set_number(&setup->env, "LIBFUZZ_FORKS", workers);
    set_number(&setup->env, "LIBFUZZ_RSS_LIMIT_MB", fit_rss_limit(setup, settings, MAX(workers, 1), wish));
    setup->workers = strstr(script, "LIBFUZZ_FORKS") ? workers : ABSENT;
    if (!strstr(script, "LIBFUZZ_RSS_LIMIT_MB"))
        setup->rss_limit = ABSENT;
    setup->timeout =
        (variable_number(&setup->env, script, "LIBFUZZ_TIMEOUT", 0) ?: DEFAULT_TIMEOUT_SECONDS) * SECOND;

    if (setup->purpose != PURPOSE_FUZZ)
        replay_in_script(setup, script, artifacts);
    else if (setup->carry_on) {
        AUTO_FREE char *words = xasprintf("-fork=%" PRId64 " -ignore_crashes=1", workers);
        (void) add_to_script(&setup->command, words);
    }
}

const Engine libfuzzer_engine = {
    .read_line = libfuzzer_read_line,
    .can_merge = true,
    .merges_onto = true,
    .tells_start = true,
    .tells_dictionary = true,
    .forks_workers = true,
    .checks_leaks = true,
    .has_sancov = true,
    .set_up = set_up,
    .set_flags = set_flags,
    .set_variables = set_variables,
    .word_role = libfuzzer_word_role,
    .artifact_flag = "-artifact_prefix=",
    .counts_edges = true,
    .lever_flags = { [LEVER_DICTIONARY] = { "-dict=", NULL },
                     [LEVER_EDGES_ONLY] = { "-use_counters=", "0" },
                     [LEVER_NEWEST_FIRST] = { "-entropic=", "0" },
                     [LEVER_VALUE_PROFILE] = { "-use_value_profile=", "1" } },
    /* To name the functions that it reaches, it would start a symbolizer. */
    .thrift_flag = { "-print_funcs=", "0" },
    .limit_flags = { "-runs=", "-max_total_time=" },
    .gentle_signal = SIGUSR1,
};
