#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/output.h"
#include "command.h"
#include "corpus/snapshot.h"
#include "publisher.h"
#include "verbs.h"

#define IN "{in}"
#define OUT "{out}"

typedef struct Minimise {
    Publisher publisher;
    Snapshot snapshot;
    Strv with;
    bool prune;

    char *chosen; /* the directory of what the minimiser has kept; NULL if it has failed */
    int64_t pruned;
} Minimise;

static const char help[] =
    "Usage: fuzz-corpus minimise --root STATE --target T --with COMMAND [OPTION]... QUEUE...\n"
    "Minimise the queues, the current version and the seeds together, and publish the result.\n"
    "\n"
    "      --with COMMAND   copies what is worth keeping from " IN " to " OUT "\n"
    "      --seeds PATH     a file, directory or archive to add; may be repeated\n"
    "      --except DIR     leave out the inputs whose name is in DIR\n"
    "      --prune          then remove from the queues what was not kept\n" PUBLISHER_HELP CLI_STANDARD_HELP;

static void minimise_done(Minimise *minimise) {
    publisher_done(&minimise->publisher);
    snapshot_done(&minimise->snapshot);
    strv_done(&minimise->with);
    free(minimise->chosen);
}

static int options_parse(int argc, char **argv, Minimise *minimise) {
    enum {
        OPTION_WITH = OPTION_FIRST_OF_VERB,
        OPTION_SEEDS,
        OPTION_EXCEPT,
        OPTION_PRUNE,
    };
    static const struct option table[] = {
        { "with", required_argument, NULL, OPTION_WITH },
        { "seeds", required_argument, NULL, OPTION_SEEDS },
        { "except", required_argument, NULL, OPTION_EXCEPT },
        { "prune", no_argument, NULL, OPTION_PRUNE },
        PUBLISHER_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };
    Snapshot *snapshot = &minimise->snapshot;
    int status = CLI_CONTINUE;

    for (int option; status == CLI_CONTINUE && (option = cli_next_option(argc, argv, ":h", table)) != -1;)
        if (option == OPTION_WITH)
            status = command_parse("--with", optarg, &minimise->with);
        else if (option == OPTION_SEEDS)
            strv_add(&snapshot->seeds, optarg);
        else if (option == OPTION_EXCEPT && snapshot->except)
            status = cli_usage("--except can be given only once");
        else if (option == OPTION_EXCEPT)
            snapshot->except = optarg;
        else if (option == OPTION_PRUNE)
            minimise->prune = true;
        else
            status = publisher_take_option(&minimise->publisher, option, help);
    if (status != CLI_CONTINUE)
        return status;

    AUTO_FREE char *with = strv_join(&minimise->with, " ");
    if (!strstr(with, IN) || !strstr(with, OUT))
        return cli_usage("--with needs a command that has " IN " and " OUT ", like './fuzzer -merge=1 " OUT
                         " " IN "'");
    strv_add_array(&snapshot->queues, (const char *const *) argv + optind);
    return optind < argc ? publisher_check_options(&minimise->publisher)
                         : cli_usage("minimise needs a directory of inputs");
}

static char *fill_in(const char *word, const char *in, const char *out) {
    Buffer filled = { 0 };
    for (const char *rest; *word != '\0'; word = rest)
        if ((rest = startswith(word, IN)))
            buffer_puts(&filled, in);
        else if ((rest = startswith(word, OUT)))
            buffer_puts(&filled, out);
        else {
            buffer_append(&filled, word, 1);
            rest = word + 1;
        }
    return buffer_take(&filled);
}

static int run_minimiser(Minimise *minimise, const char *in, const char *out, const char *chosen,
                         Error *error) {
    const Publisher *publisher = &minimise->publisher;
    CLEANUP(strv_done) Strv argv = { 0 };

    STRV_FOREACH (word, &minimise->with)
        strv_take(&argv, fill_in(word, in, out));
    const int r = command_run(&argv, publisher->timeout, publisher->signals, error)
                      ?: snapshot_choose(&minimise->snapshot, out, chosen, error);
    if (minimise->snapshot.foreign > 0)
        log_warning("%s: left out %" PRId64 " of the minimiser's files, which it had not been given",
                    publisher->target, minimise->snapshot.foreign);
    return r == 0 ? error_set(error, -ENODATA, "it kept no input") : r;
}

/* If the minimiser fails, that is only a warning, and every input is kept. */
static int choose(Minimise *minimise, Error *error) {
    Publisher *publisher = &minimise->publisher;
    AUTO_FREE char *in = NULL, *out = NULL, *chosen = NULL;

    int r = publisher_copy_to_scratch(publisher, minimise->snapshot.path, "in", &in, error);
    if (r == 0)
        r = corpus_store_scratch(&publisher->store, "out", &out, error);
    if (r == 0)
        r = corpus_store_scratch(&publisher->store, "chosen", &chosen, error);
    if (r < 0)
        return r;

    r = run_minimiser(minimise, in, out, chosen, error);
    if (r == -ECANCELED)
        return r;
    if (r < 0)
        log_warning("%s: keeping every input, since the minimiser failed: %s", publisher->target,
                    error->message);
    else
        minimise->chosen = TAKE(chosen);
    (void) directory_remove(in);
    (void) directory_remove(out);
    return 0;
}

static int gather(Minimise *minimise, Error *error) {
    const Publisher *publisher = &minimise->publisher;
    Snapshot *snapshot = &minimise->snapshot;

    STRV_FOREACH (queue, &snapshot->queues)
        if (minimise->prune && corpus_store_holds(&publisher->store, queue))
            return error_set(error, -EROFS,
                             "%s is a published version, which never changes; leave out --prune", queue);
    snapshot->size_limit = publisher->limits.size;
    snapshot->signals = publisher->signals;
    const int r = snapshot_take(snapshot, &publisher->store, error);
    if (r < 0)
        return r;
    if (snapshot->oversized > 0)
        log_warning("%s: left out files of more than %" PRId64 " bytes: %" PRId64, publisher->target,
                    publisher->limits.size, snapshot->oversized);
    if (snapshot->unreadable > 0)
        log_warning("%s: left out files that this user may not read: %" PRId64, publisher->target,
                    snapshot->unreadable);
    return snapshot->inputs > 0
               ? 0
               : error_set(error, -ENODATA, "there is no input to minimise; fuzz first, or give seeds");
}

static int prune(Minimise *minimise, Error *error) {
    STRV_FOREACH (queue, &minimise->snapshot.queues) {
        CLEANUP(difference_done) Difference difference = { 0 };
        const int r = snapshot_compare(&minimise->snapshot, queue, minimise->publisher.store.current,
                                       &difference, error);
        if (r < 0)
            return r;
        STRV_FOREACH (name, &difference.surplus) {
            AUTO_FREE char *path = xasprintf("%s/%s", queue, name);
            if (unlink(path) == 0)
                minimise->pruned++;
            else if (errno != ENOENT)
                return error_set(error, negative_errno(), "cannot remove %s: %m", path);
        }
    }
    return 0;
}

static void report(const Minimise *minimise) {
    const Publisher *publisher = &minimise->publisher;

    if (!publisher->json) {
        AUTO_FREE char *text = publisher_describe(publisher);
        if (minimise->chosen)
            output_line("%s, minimised from %" PRId64, text, minimise->snapshot.inputs);
        else
            output_line("%s, not minimised", text);
        return;
    }
    json_t *object = publisher_to_json(publisher);
    (void) json_object_set_new(object, "minimised", json_boolean(minimise->chosen));
    json_put_count(object, "inputs_before", minimise->snapshot.inputs);
    json_put_count(object, "oversized", minimise->snapshot.oversized);
    json_put_count(object, "pruned", minimise->pruned);
    output_json(object);
}

int verb_minimise(int argc, char **argv) {
    CLEANUP(minimise_done) Minimise minimise = { .publisher = PUBLISHER_INIT };
    Publisher *publisher = &minimise.publisher;
    Error error;

    const int status = options_parse(argc, argv, &minimise);
    if (status != CLI_CONTINUE)
        return status;
    int r = publisher_open(publisher, &error);
    if (r == 0)
        r = gather(&minimise, &error);
    if (r == 0)
        r = choose(&minimise, &error);
    if (r == 0)
        r = publisher_publish(publisher, minimise.chosen ?: minimise.snapshot.path, &error);
    if (r < 0)
        return publisher_fail(publisher, r, &error);

    if (minimise.prune)
        r = prune(&minimise, &error);
    report(&minimise);
    return r < 0 ? publisher_fail(publisher, r, &error) : EXIT_SUCCESS;
}
