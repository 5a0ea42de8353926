/* fuzz-state(1): back up, restore and repair the state directory. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/options.h"
#include "host/home.h"
#include "host/identity.h"
#include "verbs.h"

typedef enum Archive {
    ARCHIVE_UNUSED,
    ARCHIVE_WRITTEN,
    ARCHIVE_READ,
} Archive;

typedef struct Verb {
    const char *name;
    int (*run)(Call *call);
    Archive archive;
} Verb;

static const Verb verbs[] = {
    { "backup", verb_backup, ARCHIVE_WRITTEN },
    { "restore", verb_restore, ARCHIVE_READ },
    { "repair", verb_repair, ARCHIVE_UNUSED },
    { "check", verb_check, ARCHIVE_UNUSED },
};

static const char help[] = "Usage: fuzz-state VERB [OPTION]... [ARCHIVE]\n"
                           "Back up, restore and repair the state directory.\n"
                           "\n"
                           "  backup ARCHIVE       write all of it to a tar file, even while campaigns run\n"
                           "  restore ARCHIVE      put such a backup in its place\n"
                           "  repair               mend the database, and record the artifacts on disk\n"
                           "  check                look for damage, and keep a copy of a sound database\n"
                           "\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

void show_progress(const char *what, int64_t count) {
    static int64_t next;

    if (time_monotonic() < next || !cli_is_terminal(STDERR_FILENO))
        return;
    AUTO_FREE char *text = xasprintf("%s: %" PRId64 " files", what, count);
    cli_progress(text);
    next = time_monotonic() + 200 * MSEC;
}

static int options_parse(int argc, char **argv, ConfigChoice *choice, const Verb **ret_verb) {
    static const struct option table[] = { CLI_CONFIG_OPTIONS, CLI_STANDARD_OPTIONS };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (!cli_config_option(option, choice))
            return cli_standard_option(option, help);

    for (const Verb *verb = verbs; optind < argc && verb < verbs + ARRAY_SIZE(verbs); verb++) {
        if (!streq(verb->name, argv[optind]))
            continue;
        *ret_verb = verb;
        if (argc - optind - 1 != (verb->archive != ARCHIVE_UNUSED))
            return cli_usage("%s takes %s", verb->name,
                             verb->archive ? "the name of an archive" : "no arguments");
        return CLI_CONTINUE;
    }
    return cli_usage("name a verb: backup, restore, repair or check");
}

/* What root makes in the state must be the units' to use, and nothing that is in there is to get root's
 * rights. */
static int run_as_owner(const Verb *verb, const ConfigChoice *choice, Call *call) {
    CLEANUP(identity_done) Identity identity = identity_of(choice);
    return identity_enter(&identity, &call->error) ?: verb->run(call);
}

/* The archive gets its name only once it is whole and on the disk. */
static int write_archive(const Verb *verb, const ConfigChoice *choice, Call *call) {
    AUTO_FREE char *path = path_absolute(call->name), *scratch = xasprintf("%s.XXXXXX", path);
    struct stat st;

    if (path_below(path, call->config->state))
        return error_set(&call->error, -EINVAL, "%s lies in the state directory; name a file elsewhere",
                         call->name);
    if (lstat(path, &st) == 0 && !S_ISREG(st.st_mode))
        return error_set(&call->error, -EINVAL, "a backup cannot replace %s; name a file of its own",
                         call->name);
    AUTO_CLOSE int fd = call->archive = mkostemp(scratch, O_CLOEXEC);
    if (fd < 0)
        return error_set(&call->error, negative_errno(), "cannot write %s: %m", call->name);

    int r = run_as_owner(verb, choice, call);
    if (r == 0 && (r = file_commit(fd, scratch, path)) < 0)
        error_format(&call->error, r, "cannot write %s: %m", call->name);
    (void) unlink(scratch);
    return r;
}

static int read_archive(const Verb *verb, const ConfigChoice *choice, Call *call) {
    AUTO_CLOSE int fd = call->archive = open(call->name, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return error_set(&call->error, negative_errno(), "cannot read %s: %m", call->name);
    state_directory_prepare(call->config);
    return run_as_owner(verb, choice, call);
}

static int run(const Verb *verb, const ConfigChoice *choice, const char *archive) {
    static int (*const ways[])(const Verb *, const ConfigChoice *, Call *) = {
        [ARCHIVE_UNUSED] = run_as_owner,
        [ARCHIVE_WRITTEN] = write_archive,
        [ARCHIVE_READ] = read_archive,
    };
    CLEANUP(config_done) Config config = { 0 };
    Call call = { .config = &config, .name = archive, .archive = -1 };

    const int status = cli_config_load_directories(choice, &config);
    if (status != EXIT_SUCCESS)
        return status;
    const int r = ways[verb->archive](verb, choice, &call);
    cli_progress(NULL);
    return r < 0 ? cli_fail(EXIT_FAILURE, "%s", call.error.message) : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    ConfigChoice choice = { 0 };
    const Verb *verb = verbs;
    const int status = options_parse(argc, argv, &choice, &verb);
    return cli_exit(status == CLI_CONTINUE ? run(verb, &choice, argv[optind + 1]) : status);
}
