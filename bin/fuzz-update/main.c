/* fuzz-update(1): follow upstream, and build what has changed. */
#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/table.h"
#include "host/home.h"
#include "runner/runner.h"
#include "target/source.h"
#include "update.h"

typedef enum Mode {
    MODE_UPDATE,
    MODE_LIST,
    MODE_UNBUILT,
} Mode;

static const char help[] =
    "Usage: fuzz-update [OPTION]... TARGET...|--all\n"
    "Run the sources' update commands, and build the targets whose revision has changed.\n"
    "\n"
    "      --all            every source\n"
    "      --missing        update nothing, and build only what is not there\n"
    "      --force          build even what seems current\n"
    "      --list           only list the builds that are kept\n"
    "      --unbuilt        only name what --missing would build\n"
    "      --json           print one object a line\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static void update_done(Update *update) {
    strv_done(&update->names);
    config_done(&update->config);
    db_closep(&update->db);
    closep(&update->signals);
    closep(&update->lock);
}

static int options_parse(int argc, char **argv, Update *update, Mode *mode) {
    enum {
        OPTION_ALL = OPTION_FIRST,
        OPTION_MISSING,
        OPTION_FORCE,
        OPTION_LIST,
        OPTION_UNBUILT,
        OPTION_JSON,
    };
    static const struct option table[] = {
        { "all", no_argument, NULL, OPTION_ALL },
        { "missing", no_argument, NULL, OPTION_MISSING },
        { "force", no_argument, NULL, OPTION_FORCE },
        { "list", no_argument, NULL, OPTION_LIST },
        { "unbuilt", no_argument, NULL, OPTION_UNBUILT },
        { "json", no_argument, NULL, OPTION_JSON },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;) {
        update->all |= option == OPTION_ALL;
        update->missing |= option == OPTION_MISSING;
        update->force |= option == OPTION_FORCE;
        update->json |= option == OPTION_JSON;
        if (option == OPTION_LIST || option == OPTION_UNBUILT)
            *mode = option == OPTION_LIST ? MODE_LIST : MODE_UNBUILT;
        if (option < OPTION_FIRST && !cli_config_option(option, &update->choice))
            return cli_standard_option(option, help);
    }
    strv_add_array(&update->names, (const char *const *) argv + optind);
    update->all |= *mode == MODE_LIST && update->names.count == 0;
    return update->all == (update->names.count > 0) ? cli_usage("name either targets or --all")
                                                    : CLI_CONTINUE;
}

static bool has_variants(const Config *config) {
    for (size_t i = 0; i < config->source_count; i++)
        if (config->sources[i].variant)
            return true;
    return false;
}

static int list_builds(Update *update) {
    const bool shows_variants = has_variants(&update->config);
    CLEANUP(table_done) Table table =
        table_new(shows_variants ? "TARGET BUILD REVISION DIGEST VARIANT" : "TARGET BUILD REVISION DIGEST");

    if (update->all)
        kept_targets(update->config.state, &update->names);
    strv_sort(&update->names);
    STRV_FOREACH (name, &update->names) {
        CLEANUP(kept_list_done) KeptList kept = kept_list(update->config.state, name);
        LIST_FOREACH (build, &kept)
            if (update->json)
                output_json(json_pack("{s:s, s:I, s:s?, s:s, s:s?}", "target", name, "build",
                                      (json_int_t) build->number, "revision", build->revision, "digest",
                                      build->digest, "variant", kept_variant(&update->config, build)));
            else {
                table_add(&table, name);
                table_addf(&table, "%" PRId64, build->number);
                table_add(&table, build->revision ? format_revision(build->revision).text : NULL);
                table_addf(&table, "%.19s", build->digest);
                if (shows_variants)
                    table_add(&table, kept_variant(&update->config, build));
            }
    }
    if (!update->json)
        table_print(&table);
    return EXIT_SUCCESS;
}

/* An entry of targets: without a command only gives settings to a target that a source is to have. */
static bool is_known(const Update *update, const char *name) {
    CLEANUP(target_done) Target target = { 0 };
    Error ignored;
    return target_find(&update->config, name, &target, &ignored) == 0 &&
           (target.command.count > 0 || !streq(target.source, "targets"));
}

/* Whether the target has variants, and lacks the one that this source should give it. */
static bool lacks_variant(const Update *update, const SourceConfig *source, const TargetList *list,
                          const char *name) {
    CLEANUP(target_done) Target target = { 0 };
    Error ignored;

    LIST_FOREACH (listed, list)
        if (streq(listed->name, name))
            return false;
    return source->variant && source_admits(source, name) &&
           target_find(&update->config, name, &target, &ignored) == 0 && target_joins_sources(&target);
}

/* Adds the requested targets of a source to wanted, and those that are not built to missing. A source that
 * lists no targets yet could turn out to have any name that is not known elsewhere. Its own path then goes in
 * missing. */
static void select_targets(const Update *update, const SourceConfig *source, Strv *wanted, Strv *missing) {
    CLEANUP(target_list_done) TargetList list = { 0 };
    Error ignored;

    (void) target_list_source(&update->config, source, &list, &ignored);
    LIST_FOREACH (target, &list)
        if (update->all || strv_contains(&update->names, target->name)) {
            strv_add(wanted, target->name);
            if (missing && target_is_unbuilt(&update->config, target) &&
                !strv_contains(missing, target->name))
                strv_add(missing, target->name);
        }
    STRV_FOREACH (name, &update->names)
        if ((list.count == 0 && !is_known(update, name)) || lacks_variant(update, source, &list, name))
            strv_add(wanted, name);
    if (missing && list.count == 0 && (update->all || wanted->count > 0))
        strv_add(missing, source->path);
}

/* --missing skips a service that has a problem, since we cannot tell whether its image is missing. */
static void warn_of_skipped(const Update *update, const SourceConfig *source, const Strv *wanted) {
    CLEANUP(target_list_done) TargetList list = { 0 };
    CLEANUP(strv_done) Strv warned = { 0 };
    Error ignored;

    (void) target_list_source(&update->config, source, &list, &ignored);
    LIST_FOREACH (target, &list)
        if (runner_of(target)->problem_prevents_build && target->problem &&
            strv_contains(wanted, target->name) && !strv_contains(&warned, target->problem)) {
            log_warning("not building what cannot run: %s", target->problem);
            strv_add(&warned, target->problem);
        }
}

static int open_state(Update *update) {
    AUTO_FREE char *builds = path_join(update->config.state, KEPT_BUILDS);
    Error error;

    state_directory_prepare(&update->config);
    if (db_open(update->config.state, DB_CREATE, &update->db, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    int r = owner_find(update->config.state, &update->state_owner);
    if (r == -EXDEV)
        return cli_fail(EXIT_CONFIG,
                        "%s leads through a link that its owner did not make; name the real folder",
                        update->config.state);
    (void) !setgroups(0, NULL);
    ACT_AS(update->state_owner);
    r = r ?: directory_make(builds, 0775);
    update->lock = r < 0 ? r : open(builds, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (update->lock < 0)
        return cli_fail(EXIT_FAILURE, "cannot write in %s: %s", builds, strerror(r < 0 ? -r : errno));
    if (flock(update->lock, LOCK_EX | LOCK_NB) < 0) {
        log_info("waiting for another update to end");
        (void) flock(update->lock, LOCK_EX);
    }
    update->signals = signals_open(true);
    return EXIT_SUCCESS;
}

static int print_unbuilt(const Update *update) {
    CLEANUP(strv_done) Strv wanted = { 0 }, missing = { 0 };

    for (size_t i = 0; i < update->config.source_count; i++)
        if (source_can_build(&update->config.sources[i]))
            select_targets(update, &update->config.sources[i], &wanted, &missing);
    STRV_FOREACH (name, &missing)
        output_line("%s", name);
    return EXIT_SUCCESS;
}

static void work_list_done(WorkList *works) {
    LIST_FOREACH (work, works)
        source_work_done(work);
    free(works->items);
}

static WorkList list_works(Update *update) {
    WorkList works = { .items = xcalloc(update->config.source_count + 1, sizeof(SourceWork)) };

    for (size_t i = 0; i < update->config.source_count; i++) {
        const SourceConfig *source = &update->config.sources[i];
        if (source_can_build(source) || source->update.count > 0)
            works.items[works.count++] = source_work_new(update, source);
    }
    return works;
}

static void choose_work(const Update *update, SourceWork *work) {
    CLEANUP(strv_done) Strv missing = { 0 };

    select_targets(update, work->source, &work->wanted, update->missing ? &missing : NULL);
    if (update->missing)
        warn_of_skipped(update, work->source, &work->wanted);
    work->is_wanted = update->missing ? missing.count > 0 : update->all || work->wanted.count > 0;
}

static int update_sources(Update *update) {
    CLEANUP(work_list_done) WorkList works = list_works(update);
    CLEANUP(strv_done) Strv served = { 0 };

    LIST_FOREACH (first, &works) {
        if (first->is_in_batch || update->stopped)
            continue;
        CLEANUP(batch_done) Batch batch = batch_gather(&works, first);
        bool is_wanted = false;

        for (size_t i = 0; i < batch.count; i++) {
            choose_work(update, batch.items[i]);
            strv_extend(&served, &batch.items[i]->wanted);
            is_wanted |= batch.items[i]->is_wanted;
        }
        if (is_wanted)
            batch_run(update, &batch);
    }
    report_metrics(update);
    if (update->stopped)
        return cli_fail(EXIT_AGAIN, "stopped");

    STRV_FOREACH (name, &update->names) {
        CLEANUP(target_done) Target target = { 0 };
        Error error;
        if (!update->failed && target_find(&update->config, name, &target, &error) < 0)
            return cli_fail(EXIT_CONFIG, "%s", error.message);
        if (!update->missing && !strv_contains(&served, name))
            return cli_fail(EXIT_CONFIG, "%s has no source with update: or build:; add one to %s", name,
                            update->config.path);
    }
    if (works.count == 0 && !update->missing)
        return cli_fail(EXIT_CONFIG, "no source has update: or build:; add one to %s", update->config.path);
    return update->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(Update *update, Mode mode) {
    const int status = cli_config_load(&update->choice, &update->config);
    if (status != EXIT_SUCCESS)
        return status;
    if (mode != MODE_UPDATE)
        return mode == MODE_LIST ? list_builds(update) : print_unbuilt(update);
    return open_state(update) ?: update_sources(update);
}

int main(int argc, char **argv) {
    CLEANUP(update_done) Update update = { .began = time_now(), .signals = -1, .lock = -1, .claim = -1 };
    Mode mode = MODE_UPDATE;
    const int status = options_parse(argc, argv, &update, &mode);
    return cli_exit(status == CLI_CONTINUE ? run(&update, mode) : status);
}
