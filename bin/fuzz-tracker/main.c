/* fuzz-tracker(1): a bug's issue in GitHub, GitLab or Gitea. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/file.h>

#include "base/path.h"
#include "base/text.h"
#include "cli/output.h"
#include "config/options.h"
#include "db/delivery.h"
#include "news.h"
#include "strays.h"
#include "sync.h"
#include "writeup/markdown.h"

#define LOCK_FILE "trackers.lock"

typedef struct Call {
    ConfigChoice choice;
    const char *to;
    bool dry_run;
    bool disclose;
    bool due;
    bool json;
    int64_t bug_id;

    Config config;
    Db *db;
} Call;

static const char help[] =
    "Usage: fuzz-tracker [OPTION]... BUG\n"
    "File a bug in a tracker under notify:, or bring its issue up to date. This is 'fuzzctl bug file'.\n"
    "\n"
    "      --dry-run        only show the title and the text\n"
    "      --disclose       file it in a public tracker although it may be a vulnerability\n"
    "      --to TRACKER     a part of its address, if there are several\n"
    "      --due            in place of BUG: all that notifyd has marked\n"
    "      --json           print an object\n" CLI_CONFIG_HELP CLI_STANDARD_HELP;

static void call_done(Call *call) {
    config_done(&call->config);
    db_closep(&call->db);
}

static int options_parse(int argc, char **argv, Call *call) {
    enum {
        OPTION_DRY_RUN = OPTION_FIRST,
        OPTION_DISCLOSE,
        OPTION_TO,
        OPTION_DUE,
        OPTION_JSON,
    };
    static const struct option table[] = {
        { "dry-run", no_argument, NULL, OPTION_DRY_RUN },
        { "disclose", no_argument, NULL, OPTION_DISCLOSE },
        { "to", required_argument, NULL, OPTION_TO },
        { "due", no_argument, NULL, OPTION_DUE },
        { "json", no_argument, NULL, OPTION_JSON },
        CLI_CONFIG_OPTIONS,
        CLI_STANDARD_OPTIONS,
    };

    for (int option; (option = cli_next_option(argc, argv, ":h", table)) != -1;) {
        call->dry_run |= option == OPTION_DRY_RUN;
        call->disclose |= option == OPTION_DISCLOSE;
        call->due |= option == OPTION_DUE;
        call->json |= option == OPTION_JSON;
        if (option == OPTION_TO)
            call->to = optarg;
        if (option < OPTION_FIRST && !cli_config_option(option, &call->choice))
            return cli_standard_option(option, help);
    }
    if (call->due)
        return optind < argc || call->dry_run || call->disclose ? cli_usage("--due takes only --to")
                                                                : CLI_CONTINUE;
    if (argc - optind != 1 || parse_integer(argv[optind], 0, INT64_MAX, &call->bug_id) < 0)
        return cli_usage("name one bug by its id; 'fuzzctl bugs' lists them");
    return CLI_CONTINUE;
}

static int find_receiver(const Call *call, const Receiver **ret_receiver) {
    const Config *config = &call->config;
    CLEANUP(strv_done) Strv all = { 0 };
    size_t matches = 0;

    for (const Receiver *receiver = config->receivers; receiver < config->receivers + config->receiver_count;
         receiver++) {
        if (!receiver_is_tracker(receiver))
            continue;
        strv_add(&all, receiver->url);
        if (call->to && !strstr(receiver->url, call->to))
            continue;
        *ret_receiver = receiver;
        if (streq_or_null(receiver->url, call->to))
            return EXIT_SUCCESS;
        matches++;
    }
    if (all.count == 0)
        return cli_fail(EXIT_CONFIG,
                        "there is no tracker; add one like '{github: OWNER/NAME, token-file: FILE}' under "
                        "notify: in %s",
                        config->path);
    AUTO_FREE char *choices = strv_join(&all, ", ");
    return matches == 1 ? EXIT_SUCCESS : cli_usage("choose with --to one of %s", choices);
}

static int show_text(const Call *call) {
    CLEANUP(bug_done) Bug bug = { 0 };
    CLEANUP(writeup_done) Writeup writeup = { 0 };

    if (bug_get(call->db, call->bug_id, &bug) < 0 ||
        writeup_load(&call->config, call->db, &bug, &writeup) < 0)
        return cli_fail(EXIT_FAILURE, "%s", db_message(call->db));
    AUTO_FREE char *title = markdown_title(bug.title), *body = news_issue_body(&writeup);
    if (call->json)
        output_json(json_pack("{s:I, s:s, s:s}", "id", (json_int_t) bug.id, "title", title, "body", body));
    else
        (void) printf("%s\n\n%s", title, body);
    return EXIT_SUCCESS;
}

static int file_one(const Call *call, Client *client) {
    CLEANUP(sync_done) Sync sync = { .config = &call->config,
                                     .db = call->db,
                                     .client = client,
                                     .is_asked = true,
                                     .discloses = call->disclose || client->receiver->disclose };
    int r;

    for (bool logged = false; (r = sync_bug(&sync, call->bug_id)) == -EINPROGRESS; logged = true) {
        if (!logged)
            log_info("%s", client->error.message);
        time_sleep(MAX(sync.issue.due_at - time_now(), 0));
    }
    if (r < 0)
        return cli_fail(r == -EACCES ? EXIT_CONFIG : EXIT_FAILURE, "bug %" PRId64 ": %s", call->bug_id,
                        client->error.message);
    if (call->json)
        output_json(json_pack("{s:I, s:s}", "id", (json_int_t) sync.bug.id, "url", sync.issue.url));
    else
        output_line("%s", sync.issue.url);
    return EXIT_SUCCESS;
}

static int sync_due(const Call *call, Client *client) {
    CLEANUP(issue_list_done) IssueList due = { 0 };
    AUTO_FREE char *key = receiver_key(client->receiver);
    int status = EXIT_SUCCESS;

    if (issue_list_due(call->db, client->receiver->url, &due) < 0)
        return cli_fail(EXIT_FAILURE, "%s", db_message(call->db));
    LIST_FOREACH (issue, &due) {
        CLEANUP(sync_done) Sync sync = {
            .config = &call->config, .db = call->db, .client = client, .discloses = client->receiver->disclose
        };
        const int r = sync_bug(&sync, issue->bug_id);

        if (r < 0 && r != -EINPROGRESS && sync.issue.problem &&
            !streq_or_null(issue->problem, sync.issue.problem))
            log_warning("bug %" PRId64 ": %s", issue->bug_id, client->error.message);
        /* These are for fuzzctl status. The issue has its own problem, so a failure to store one is no loss.
         */
        if (r == -EINVAL)
            (void) delivery_set_tracker_refusal(call->db, key, client->error.message);
        if (r == -EIO || r == -EACCES || r == -ECONNREFUSED) {
            (void) delivery_set_problem(call->db, key, client->error.message);
            status = EXIT_FAILURE;
        }
        /* The others would meet the same. */
        if (r == -EACCES || r == -ECONNREFUSED)
            break;
    }
    return status;
}

static int adopt_strays(const Call *call) {
    CLEANUP(issue_list_done) IssueList issues = { 0 };
    Error error;

    if ((call->due ? issue_list_due(call->db, NULL, &issues) : issue_list(call->db, call->bug_id, &issues)) <
        0)
        return cli_fail(EXIT_FAILURE, "%s", db_message(call->db));
    const int r = strays_adopt(&call->config, call->db, &issues, &error);
    return r < 0 ? cli_fail(r == -EACCES && !call->due ? EXIT_CONFIG : EXIT_FAILURE, "%s", error.message)
                 : EXIT_SUCCESS;
}

static int run(Call *call) {
    const Receiver *receiver = NULL;
    Error error;

    int status = cli_config_load(&call->choice, &call->config);
    if (status == EXIT_SUCCESS && !call->dry_run)
        status = find_receiver(call, &receiver);
    if (status != EXIT_SUCCESS)
        return status;
    if (db_open(call->config.state, receiver ? DB_WRITE : DB_READ, &call->db, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    if (!receiver)
        return show_text(call);

    /* One of us at a time, or two could each find that a bug is not filed yet. */
    AUTO_FREE char *path = path_join(call->config.state, LOCK_FILE);
    AUTO_CLOSE int lock = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0660);
    if (lock < 0 || flock(lock, LOCK_EX) < 0)
        return cli_fail(EXIT_FAILURE, "cannot lock %s: %m", path);

    CLEANUP(client_done) Client client = client_new(receiver);
    (void) signal(SIGPIPE, SIG_IGN);
    status = adopt_strays(call);
    return call->due ? sync_due(call, &client) ?: status : status ?: file_one(call, &client);
}

int main(int argc, char **argv) {
    CLEANUP(call_done) Call call = { 0 };
    const int status = options_parse(argc, argv, &call);
    return cli_exit(status == CLI_CONTINUE ? run(&call) : status);
}
