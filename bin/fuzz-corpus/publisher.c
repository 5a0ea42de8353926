#include "publisher.h"

#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/target-name.h"
#include "command.h"

int publisher_take_option(Publisher *publisher, int option, const char *help) {
    InputLimits *limits = &publisher->limits;

    switch (option) {
    case OPTION_ROOT:
        publisher->root = optarg;
        break;
    case OPTION_TARGET:
        if (!target_name_is_valid(optarg))
            return cli_usage("--target cannot be '%s'; use " TARGET_NAME_FORM, optarg);
        publisher->target = optarg;
        break;
    case OPTION_MAX_LEN:
        if (parse_size(optarg, &limits->size) < 0 || limits->size == 0)
            return cli_usage("--max-len cannot be '%s'; write a size above 0, like 4096 or 1M", optarg);
        limits->size = MIN(limits->size, INPUT_LIMITS.size);
        break;
    case OPTION_REPLAY:
        return command_parse("--replay", optarg, &publisher->replay);
    case OPTION_TIMEOUT:
        if (parse_duration(optarg, &publisher->timeout) < 0 || publisher->timeout == 0 ||
            publisher->timeout > 365 * DAY)
            return cli_usage("--timeout cannot be '%s'; write a time of up to a year, like 90s or 2h",
                             optarg);
        break;
    case OPTION_JSON:
        publisher->json = true;
        break;
    default:
        return cli_standard_option(option, help);
    }
    return CLI_CONTINUE;
}

int publisher_check_options(const Publisher *publisher) {
    if (!publisher->root || publisher->root[0] == '\0')
        return cli_usage("name the state directory with --root");
    return publisher->target ? CLI_CONTINUE : cli_usage("name the target with --target");
}

int publisher_open(Publisher *publisher, Error *error) {
    const int r = corpus_store_open(&publisher->store, publisher->root, publisher->target, error);
    if (r < 0)
        return r;
    /* Only now, so that a signal ends the wait for the lock. */
    publisher->signals = signals_open(true);
    return publisher->signals < 0 ? error_set(error, publisher->signals, "cannot watch for signals: %m") : 0;
}

void publisher_done(Publisher *publisher) {
    corpus_store_done(&publisher->store);
    strv_done(&publisher->replay);
    closep(&publisher->signals);
}

typedef struct Copy {
    InputReader reader;
    int signals;
    mode_t mode;
    char *path;
    int fd;
} Copy;

static void copy_done(Copy *copy) {
    free(copy->path);
    closep(&copy->fd);
}

static int copy_input(void *context, const void *data, size_t size, Error *error) {
    const Copy *copy = context;
    const char *name = path_basename(copy->reader.place);

    if (signals_take_stop(copy->signals))
        return -ECANCELED;
    AUTO_CLOSE int fd = openat(copy->fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, copy->mode);
    int r = fd < 0 ? negative_errno() : fd_write_all(fd, data, size);
    if (r == 0 && close(take_fd(&fd)) < 0)
        r = negative_errno();
    return r < 0 ? error_set(error, r, "cannot write %s/%s: %m", copy->path, name) : 0;
}

/* The bytes that are checked are the bytes that are written, and the copy shares no file with anyone. */
static int copy_inputs(const Publisher *publisher, const char *from, const char *name, Copy *copy,
                       Error *error) {
    const int r = corpus_store_scratch(&publisher->store, name, &copy->path, error);
    if (r < 0)
        return r;
    copy->fd = open(copy->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (copy->fd < 0)
        return error_set(error, negative_errno(), "cannot open %s: %m", copy->path);
    copy->signals = publisher->signals;
    copy->reader = (InputReader){ .limits = publisher->limits, .take = copy_input, .context = copy };
    return inputs_read_flat(&copy->reader, from, FLAT_STRICT, error);
}

int publisher_copy_to_scratch(Publisher *publisher, const char *from, const char *name, char **ret_path,
                              Error *error) {
    CLEANUP(copy_done) Copy copy = { .mode = 0666, .fd = -1 };
    const int r = copy_inputs(publisher, from, name, &copy, error);
    if (r == 0)
        *ret_path = TAKE(copy.path);
    return r;
}

static int replay(Publisher *publisher, const char *version, Error *error) {
    CLEANUP(strv_done) Strv argv = { 0 };
    AUTO_FREE char *copy = NULL;

    int r = publisher_copy_to_scratch(publisher, version, "replay", &copy, error);
    if (r < 0)
        return r;
    strv_extend(&argv, &publisher->replay);
    strv_add(&argv, copy);
    r = command_run(&argv, publisher->timeout, publisher->signals, error);
    if (r == 0 || r == -ECANCELED)
        return r;
    return error_set(error, r, "the replay failed, so nothing is published: %s", error->message);
}

int publisher_publish(Publisher *publisher, const char *candidate, Error *error) {
    CLEANUP(copy_done) Copy version = { .mode = 0444, .fd = -1 };

    int r = copy_inputs(publisher, candidate, "version", &version, error);
    if (r == 0 && version.reader.count == 0)
        return error_set(error, -ENODATA, "%s is empty, and a corpus needs at least one input", candidate);
    if (r == 0 && publisher->replay.count > 0)
        r = replay(publisher, version.path, error);
    if (r == 0)
        r = corpus_store_commit(&publisher->store, version.path, &publisher->generation, error);
    if (r < 0)
        return r;

    publisher->inputs = version.reader.count;
    publisher->bytes = version.reader.total;
    if (corpus_store_retire(&publisher->store, publisher->generation, error) < 0)
        log_warning("%s", error->message);
    return 0;
}

json_t *publisher_to_json(const Publisher *publisher) {
    json_t *object = must_have(json_object());
    json_put_text(object, "target", publisher->target);
    json_put_count(object, "generation", publisher->generation);
    json_put_count(object, "inputs", publisher->inputs);
    json_put_count(object, "bytes", publisher->bytes);
    return object;
}

char *publisher_describe(const Publisher *publisher) {
    return xasprintf("Published generation %" PRId64 " of %s: %" PRId64 " input%s, %s", publisher->generation,
                     publisher->target, publisher->inputs, publisher->inputs == 1 ? "" : "s",
                     format_size(publisher->bytes).text);
}

int publisher_fail(const Publisher *publisher, int r, const Error *error) {
    if (r == -ECANCELED)
        return cli_fail(EXIT_AGAIN, "%s: stopped, so nothing is published", publisher->target);
    return cli_fail(EXIT_FAILURE, "%s: %s", publisher->target, error->message);
}
