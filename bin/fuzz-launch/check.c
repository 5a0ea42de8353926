/* After an attempt, each sanitised variant runs the inputs of the corpus that it has not run yet. */
#include <inttypes.h>
#include <signal.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/options.h"
#include "corpus/corpus.h"
#include "launch.h"
#include "mark.h"
#include "process/child.h"
#include "process/verdict.h"
#include "runner/folder.h"
#include "state/layout.h"
#include "target/variant.h"

/* A variant gets half as long as the attempt took, but at least this. */
#define ALLOWANCE_MIN SECOND
/* How long a stop, a pause or a shutdown waits for the checks of all variants together. */
#define STOP_ALLOWANCE SECOND
/* A variant that cannot run is tried again after this, or after ten times what the try has cost. */
#define RETRY_INTERVAL (10 * MINUTE)
/* How often we look for a request while fuzz-exec is silent. */
#define LOOK_INTERVAL (100 * MSEC)
/* The time of a file may lie so long before the moment at which it came. */
#define FILE_TIME_LAG (10 * MSEC)
#define NEVER INT64_MAX

enum {
    /* With so many inputs set aside, those that an engine has just made are not added. */
    ASIDE_MAX = 1000
};

/* The checks that follow one attempt. */
typedef struct Checking {
    Launch *launch;
    const Result *result;
    Reason reason;
    char *corpus;
    int64_t allowance;
    int64_t stop_at; /* by the monotonic clock */
    int64_t cpu_before;
    int64_t cpu_charged;
    Checked checked;
} Checking;

/* That of one variant. */
typedef struct Check {
    Checking *checking;
    const Target *variant;
    Mark mark;
    CorpusFileList files;
    size_t first;     /* the first of them that fuzz-exec is given */
    size_t pending;   /* the first that the mark has not passed */
    size_t next;      /* the first that has no verdict */
    Buffer verdicts;  /* lines of fuzz-exec that we have not acted on */
    Buffer complaint; /* its diagnostics */
    int64_t failures;

    /* These two are known from the first failure on. */
    size_t corpus_size;
    bool aside_is_full;
} Check;

static void checking_done(Checking *checking) {
    free(checking->corpus);
}

static void check_done(Check *check) {
    mark_done(&check->mark);
    corpus_file_list_done(&check->files);
    buffer_done(&check->verdicts);
    buffer_done(&check->complaint);
}

static int64_t cpu_so_far(void) {
    return tree_cpu_of(RUSAGE_SELF) + tree_cpu_of(RUSAGE_CHILDREN) + tree_measure_below(getpid()).cpu;
}

static void measure(Checking *checking) {
    checking->checked.cpu_time = MAX(checking->checked.cpu_time, cpu_so_far() - checking->cpu_before);
}

static void charge(Checking *checking) {
    measure(checking);
    const CampaignUsage usage = { .cpu_time = checking->checked.cpu_time - checking->cpu_charged,
                                  .memory_used = ABSENT };
    if (launch_account(checking->launch, usage) == 0)
        checking->cpu_charged = checking->checked.cpu_time;
}

/* Whether the campaign has done all that it was asked to, so that no later check will follow. */
static bool is_last(const Checking *checking) {
    return checking->reason == REASON_COMPLETED || checking->reason == REASON_DURATION_REACHED ||
           launch_intent(checking->launch) == REASON_DURATION_REACHED;
}

static bool must_stop(Checking *checking) {
    const Launch *launch = checking->launch;
    const Request request = launch->campaign.request;

    if (launch->signalled != REASON_NONE || request == REQUEST_STOP || request == REQUEST_PAUSE)
        checking->stop_at = MIN(checking->stop_at, time_monotonic() + STOP_ALLOWANCE);
    return time_monotonic() >= checking->stop_at;
}

/* An attempt runs all that is in the corpus as it starts, but only a single libFuzzer is sure to: its fork
 * mode sees no leak there, and AFL++ resumes from a queue of its own. What came later may be the engine's
 * own or someone else's, and nothing tells which. */
static void pass_over_loaded(Check *check, const char *stamp) {
    const Run *run = &check->checking->launch->run;
    const Signs *signs = &check->checking->result->signs;

    if (run->target != check->variant || !run->engine->tells_start || !signs->fuzzing || signs->forked ||
        !streq(run->build.stamp ?: "", stamp))
        return;
    while (check->next < check->files.count &&
           check->files.items[check->next].place.changed / 1000 < run->started_at - FILE_TIME_LAG)
        mark_advance(&check->mark, &check->files.items[check->next++]);
}

/* An engine that cannot see a bug finds the inputs behind it anew in each attempt, without end. Those that
 * were there before it started may be seeds or the user's own, and are always kept. */
static bool is_worth_keeping(const Check *check, const CorpusFile *file) {
    const int64_t started_at = check->checking->launch->run.started_at;
    return !check->aside_is_full || started_at == 0 || file->place.changed / 1000 < started_at;
}

static void measure_folders(Check *check) {
    const Launch *launch = check->checking->launch;
    AUTO_FREE char *aside = layout_aside(launch->config.state, launch->target_name);

    check->corpus_size = directory_count(check->checking->corpus);
    check->aside_is_full = directory_count(aside) >= ASIDE_MAX;
}

static int take_verdict(Check *check, const char *word) {
    CorpusFile *file = &check->files.items[check->next];
    const int kind = kind_from_name(word);

    if (kind >= 0) {
        const int r =
            artifacts_copy_from_corpus(check->checking->launch, file->path, (Kind) kind, check->variant);
        if (r < 0)
            return r;
        if (check->failures == 0)
            measure_folders(check);
        file->has_failed = r > 0;
        check->failures += r;
    } else if (streq(word, CHECK_SKIPPED) && access(file->path, F_OK) == 0) {
        log_warning("%s is not checked, since it is too large or may not be read", file->path);
    }
    check->next++;
    return 0;
}

/* Whether most of the corpus fails, if the rest of the check goes as it has so far. One broken variant must
 * not empty the corpus of all. */
static bool may_be_to_blame(const Check *check) {
    const size_t tried = MAX(check->next - check->first, 1), given = check->files.count - check->first;
    return corpus_blames_build((size_t) check->failures * given / tried, MAX(check->corpus_size, given));
}

static bool is_to_blame(const Check *check) {
    return may_be_to_blame(check) &&
           corpus_blames_build((size_t) check->failures, check->next - check->first);
}

/* Takes the inputs that have failed out of the corpus, and moves the mark over all that have a verdict. */
static void act_on_verdicts(Check *check) {
    for (; check->pending < check->next && !may_be_to_blame(check); check->pending++) {
        const CorpusFile *file = &check->files.items[check->pending];
        if (file->has_failed)
            artifacts_remove_from_corpus(check->checking->launch, file->path, is_worth_keeping(check, file));
        mark_advance(&check->mark, file);
    }
}

/* Reads the whole lines that have come. Each starts with the verdict on the next file. */
static int take_verdicts(Check *check) {
    const char *text = buffer_text(&check->verdicts), *line = text;
    int r = 0;

    for (const char *end; r == 0 && check->next < check->files.count && (end = strchr(line, '\n'));
         line = end + 1) {
        AUTO_FREE char *word = xstrndup(line, strcspn(line, " \n"));
        r = take_verdict(check, word);
    }
    act_on_verdicts(check);
    if (line > text)
        buffer_erase(&check->verdicts, 0, (size_t) (line - text));
    return r;
}

static void save_mark(const Check *check) {
    const int r = mark_write(&check->mark);
    if (r < 0)
        log_warning("cannot write %s: %s; the same inputs will be checked again", check->mark.path,
                    strerror(-r));
}

/* Time runs out only once an input has its verdict, or a hang would never get one. */
static bool is_out_of_time(const Check *check, int64_t began) {
    return check->next > check->first && !is_last(check->checking) && !may_be_to_blame(check) &&
           time_monotonic() - began >= check->checking->allowance;
}

/* Returns once fuzz-exec has ended, or is to be ended. */
static int follow(Check *check, Child *child) {
    Checking *checking = check->checking;
    Launch *launch = checking->launch;
    const int64_t began = time_monotonic();
    int64_t next_look = began + LOOK_INTERVAL, next_tick = began + TICK;

    while (child_wait(child, time_poll_timeout(next_look))) {
        const int r = take_verdicts(check);
        const int64_t now = time_monotonic();
        if (now >= next_look) {
            (void) launch_sleep(launch, -1, now);
            (void) launch_refresh(launch);
            next_look = now + LOOK_INTERVAL;
        }
        if (now >= next_tick) {
            AUTO_FREE char *status = xasprintf("checking inputs with the variant %s: %zu of %zu",
                                               check->variant->variant, check->next, check->files.count);
            launch_notify(launch, true, status);
            charge(checking);
            save_mark(check);
            next_tick = now + TICK;
        }
        if (r < 0 || is_to_blame(check) || must_stop(checking) || is_out_of_time(check, began)) {
            /* Nobody is told the CPU time of a process that is killed with its sandbox. */
            measure(checking);
            return r;
        }
    }
    return 0;
}

/* Returns 0 unless the variant cannot run, or a finding cannot be kept. */
static int replay(Check *check) {
    Launch *launch = check->checking->launch;
    CLEANUP(strv_done) Strv argv = { 0 };
    CLEANUP(buffer_done) Buffer list = { 0 };
    Child child;

    check->first = check->pending = check->next;
    for (size_t i = check->first; i < check->files.count; i++)
        buffer_append(&list, check->files.items[i].path, strlen(check->files.items[i].path) + 1);
    strv_take(&argv, process_sibling("fuzz-exec"));
    cli_config_forward(&launch->choice, &argv);
    strv_add_all(&argv, "--check", "--variant", check->variant->variant, launch->run.owner);

    int r =
        child_start(&child, &(ChildOptions){
                                .spawn = { .argv = &argv, .orphan_signal = SIGTERM },
                                .input = &list,
                                .out = { .buffer = &check->verdicts, .limit = SIZE_MAX },
                                .err = { .buffer = &check->complaint, .limit = 4 * KIB, .keeps_end = true },
                            });
    if (r < 0)
        return error_set(&launch->error, r, "cannot run %s: %m", argv.items[0]);
    r = follow(check, &child);
    const ChildEnd end = child_finish(&child);
    if (r == 0)
        r = take_verdicts(check);
    check->mark.is_to_blame = is_to_blame(check);
    if (r == 0 && check->mark.is_to_blame)
        return error_set(&launch->error, -ENOEXEC, MARK_BLAME);
    if (r < 0 || end.cause != CHILD_EXITED || check->next == check->files.count)
        return r;

    const char *said = buffer_text(&check->complaint);
    said = startswith(said, "fuzz-exec: ") ?: said;
    if (said[0] == '\0')
        return error_set(&launch->error, -EAGAIN, "fuzz-exec has ended with status %d", end.status);
    return error_set(&launch->error, end.status == EXIT_INCONCLUSIVE ? -EAGAIN : -ENOEXEC, "%.*s",
                     (int) strcspn(said, "\n"), said);
}

static int check_new_inputs(Check *check, const char *stamp) {
    Launch *launch = check->checking->launch;
    const char *corpus = check->checking->corpus;

    const int r = mark_list_beyond(&check->mark, corpus, &check->files);
    if (r < 0)
        return error_set(&launch->error, r, "cannot read %s: %m", corpus);
    pass_over_loaded(check, stamp);
    return check->next < check->files.count ? replay(check) : 0;
}

static void check_variant(Checking *checking, const Target *variant) {
    Launch *launch = checking->launch;
    AUTO_FREE char *path = mark_path(launch->config.state, launch->target_name, variant->variant);
    AUTO_FREE char *stamp = NULL;
    const int64_t began = time_monotonic();

    int r = runner_of(variant)->identify(&launch->config, variant, &stamp, &launch->error);
    stamp = stamp ?: xstrdup("none");
    CLEANUP(check_done) Check check = { .checking = checking,
                                        .variant = variant,
                                        .mark = mark_read(path, stamp, checking->corpus) };
    const bool has_just_failed =
        check.mark.failed_campaign == launch->campaign.id && time_now() < check.mark.retry_at;
    if (has_just_failed && !is_last(checking))
        return;
    if (r == 0)
        r = check_new_inputs(&check, stamp);

    if (r < 0 && !has_just_failed)
        log_warning("%s: the variant %s cannot check new inputs: %s", launch->target_name, variant->variant,
                    launch->error.message);
    if (r == -ENOEXEC) {
        check.mark.failed_campaign = launch->campaign.id;
        check.mark.retry_at = time_now() + MAX(RETRY_INTERVAL, 10 * (time_monotonic() - began));
    }
    if (r == -ENOEXEC || check.next > 0)
        save_mark(&check);
    if (check.failures > 0 && !may_be_to_blame(&check)) {
        AUTO_FREE char *aside = layout_aside(launch->config.state, launch->target_name);
        log_info("%s: the variant %s fails on %" PRId64 " of the corpus's inputs; see %s",
                 launch->target_name, variant->variant, check.failures, aside);
    }
    checking->checked.failures += check.failures;
}

/* A variant with a problem is named by the campaign's note. Its mark waits for it. */
static void check_variants(Checking *checking) {
    const Target *target = &checking->launch->target;

    for (size_t i = 0; i < target_variant_count(target) && !must_stop(checking); i++) {
        const Target *variant = target_variant_at(target, i);
        if (variant->sanitizers != 0 && !variant->problem)
            check_variant(checking, variant);
    }
}

/* NULL if the target has no variants, or no corpus that we can find. */
static char *find_corpus(Launch *launch, const Result *result) {
    CLEANUP(folder_done) Folder folder = FOLDER_INIT;

    /* The launcher that died may have been at the campaign's last check. */
    if (result->orphan && (launch->signalled != REASON_NONE || launch_find_target(launch) < 0))
        return NULL;
    if (!launch->target.variant)
        return NULL;
    if (!result->orphan && launch->runner->provides_corpus)
        return xstrdup(launch->run.setup.corpus);
    if (folder_locate(&folder, &launch->config, &launch->target, &launch->error) == 0)
        return TAKE(folder.path);
    log_warning("%s: new inputs are not checked: %s", launch->target_name, launch->error.message);
    return NULL;
}

Checked check_corpus(Launch *launch, const Result *result, Reason reason) {
    const int64_t started_at = launch->run.started_at;
    CLEANUP(checking_done) Checking checking = {
        .launch = launch,
        .result = result,
        .reason = reason,
        .corpus = find_corpus(launch, result),
        .allowance = MAX(started_at > 0 ? (time_now() - started_at) / 2 : 0, ALLOWANCE_MIN),
        .stop_at = NEVER,
    };
    if (!checking.corpus)
        return checking.checked;

    checking.cpu_before = cpu_so_far();
    const bool was_last = is_last(&checking);
    check_variants(&checking);
    /* The campaign's time may run out after the first variants have been cut short. */
    if (!was_last && is_last(&checking))
        check_variants(&checking);
    if (checking.checked.failures > 0 && launch_refresh(launch) == 0)
        artifacts_mirror(launch, ABSENT);
    charge(&checking);
    return checking.checked;
}
