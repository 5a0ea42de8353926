/* Events into rows. The same event twice changes nothing, so any writer may repeat itself. */
#include <fcntl.h>
#include <poll.h>

#include "base/path.h"
#include "base/splitter.h"
#include "base/target-name.h"
#include "base/text.h"
#include "db/attempt.h"
#include "db/crash.h"
#include "db/failure.h"
#include "db/measurement.h"
#include "db/round.h"
#include "db/sample.h"
#include "digest/digest.h"
#include "state/layout.h"
#include "verbs.h"

enum {
    INPUTS_MAX = 16,
    COMPLAINTS_MAX = 20,
};

typedef struct Event {
    const json_t *object;
    EventOrigin origin;
    int64_t time;
} Event;

typedef struct Input {
    const char *name;
    Splitter lines;
    unsigned long number;
    bool skipping; /* the rest of a line that was too long */
} Input;

typedef struct Ingest {
    const Call *call;
    Error error;
    unsigned long refused;
    bool failing;
} Ingest;

static double get_real(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) && json_number_value(value) >= 0 ? json_number_value(value) : ABSENT;
}

/* These numbers are also metrics, so they may be written with a fraction or an exponent. */
static int64_t get_scaled(const json_t *object, const char *key, int64_t scale) {
    const double value = get_real(object, key) * (double) scale;
    if (scale == 1 && json_is_integer(json_object_get(object, key)))
        return json_get_count(object, key);
    return value >= 0 && value < 9e18 ? (int64_t) (value + 0.5) : ABSENT;
}

static int take_status(Db *db, const Event *event) {
    const json_t *object = event->object;
    const int64_t reported_at = get_scaled(object, "last_status_timestamp_seconds", SECOND);
    const CampaignStatus status = {
        .time = reported_at != ABSENT ? reported_at : event->time,
        .executions = get_scaled(object, "executions", 1),
        .exec_per_second = get_real(object, "exec_per_second"),
        .coverage_edges = get_scaled(object, "coverage_edges", 1),
        .features = get_scaled(object, "features", 1),
        .corpus_inputs = get_scaled(object, "corpus_inputs", 1),
        .corpus_bytes = get_scaled(object, "corpus_bytes", 1),
        .peak_rss_bytes = get_scaled(object, "peak_rss_bytes", 1),
        .last_find_at = get_scaled(object, "last_find_timestamp_seconds", SECOND),
        .coverage_variant = json_get_text(object, "coverage_variant"),
        .edges_uncounted =
            streq_or_null(json_get_text(object, "edges_caveat"), edges_caveat_names[EDGES_UNCOUNTED]),
    };
    const int r = campaign_set_status(db, event->origin.campaign_id, &status);
    return r <= 0 ? r : sample_take(db, event->origin.campaign_id);
}

static int take_failure(Db *db, const Event *event) {
    const char *artifact = json_get_text(event->object, "artifact");
    const int kind = kind_from_name(json_get_text(event->object, "kind"));
    CLEANUP(failure_done) FailureReport failure = {
        .campaign_id = event->origin.campaign_id,
        .attempt = event->origin.attempt,
        .time = event->time,
        .kind = xstrdup(kind_name(kind < 0 ? KIND_CRASH : (Kind) kind)),
        .summary = xstrdup(json_get_text(event->object, "summary")),
        .artifact = xstrdup(artifact ? path_basename(artifact) : NULL),
        .report = xstrdup(json_get_text(event->object, "report")),
    };
    return failure_record(db, &failure);
}

static int take_attempt_end(Db *db, const Event *event) {
    return attempt_set_logged(db, event->origin.campaign_id, event->origin.attempt);
}

static int take_coverage(Db *db, const Event *event) {
    const json_t *object = event->object, *functions = json_object_get(object, "functions");
    const int64_t id = event->origin.campaign_id;
    const Measurement measurement = {
        .time = event->time,
        .measured_edges = json_get_count(object, "measured_edges"),
        .total_edges = json_get_count(object, "total_edges"),
        .unseen_counters = json_get_count(object, "unseen_counters"),
        .measured_functions = json_get_count(object, "measured_functions"),
        .total_functions = json_get_count(object, "total_functions"),
        .measured_inputs = json_get_count(object, "measured_inputs"),
        .failed_inputs = json_get_count(object, "failed_inputs"),
    };

    int r = measurement_record(db, id, &measurement);
    if (r <= 0 || !json_is_array(functions))
        return MIN(r, 0);
    for (size_t i = 0; r >= 0 && i < json_array_size(functions); i++) {
        const json_t *function = json_array_get(functions, i);
        if (json_get_text(function, "function"))
            r = reach_add(db, id, json_get_text(function, "function"), json_get_text(function, "file") ?: "");
    }
    return r < 0 || json_is_true(json_object_get(object, "more")) ? MIN(r, 0) : reach_complete(db, id);
}

/* For the events that are stored with a campaign, and so must name one. */
static int take_for_campaign(Ingest *ingest, const Event *event, int (*take)(Db *db, const Event *event)) {
    Db *db = ingest->call->db;
    if (event->origin.campaign_id == ABSENT)
        return error_set(&ingest->error, -EINVAL, "the event names no campaign; give --campaign");

    int r = db_begin(db, take == take_failure ? TRANSACTION_DURABLE : TRANSACTION_LIGHT);
    if (r == 0)
        r = campaign_exists(db, event->origin.campaign_id);
    if (r == 0)
        r = take(db, event);
    r = db_end(db, r);
    return r < 0 ? error_set(&ingest->error, r, "%s", db_message(db)) : 0;
}

static int take_artifact(Ingest *ingest, const Event *event) {
    Db *db = ingest->call->db;
    AUTO_FREE char *given = json_get_path(event->object);
    AUTO_FREE char *path = given && given[0] ? path_absolute(given) : NULL;
    const char *sha256 = json_get_text(event->object, "sha256") ?: "";
    const int kind = kind_from_name(json_get_text(event->object, "kind"));

    if (!path || strlen(sha256) != SHA256_HEX_SIZE || strspn(sha256, "0123456789abcdef") != SHA256_HEX_SIZE)
        return error_set(&ingest->error, -EINVAL, "an artifact needs a path, and a sha256 in lower-case hex");
    const NewCrash crash = {
        .campaign_id = event->origin.campaign_id != ABSENT ? event->origin.campaign_id
                                                           : layout_campaign_of(db_state(db), path),
        .target = event->origin.target,
        .path = path,
        .kind = kind < 0 ? KIND_CRASH : (Kind) kind,
        .sha256 = sha256,
        .size = json_get_count(event->object, "size"),
        .time = event->time,
    };
    if (crash.campaign_id == ABSENT && !(crash.target && target_name_is_valid(crash.target)))
        return error_set(&ingest->error, -EINVAL,
                         "%s belongs to no campaign or target; give --campaign or --target", path);
    const int r = crash_record(db, &crash);
    return r < 0 ? error_set(&ingest->error, r, "%s", db_message(db)) : 0;
}

static int take_round(Ingest *ingest, const Event *event) {
    const json_t *object = event->object;
    const int64_t started_at = json_get_time(object, "started_at");
    Db *db = ingest->call->db;
    CLEANUP(round_run_done) RoundRun run = {
        .target = xstrdup(event->origin.target),
        .project = xstrdup(json_get_text(object, "project") ?: ""),
        .round_id = json_get_count(object, "round_id"),
        .ref = xstrdup(json_get_text(object, "ref")),
        .revision = xstrdup(json_get_text(object, "commit")),
        .engine = xstrdup(json_get_text(object, "engine")),
        .started_at = started_at != ABSENT ? started_at : event->time,
        .run_time = get_scaled(object, "run_seconds", SECOND),
        .executions = get_scaled(object, "executions", 1),
        .coverage_edges = get_scaled(object, "coverage_edges", 1),
        .total_edges = get_scaled(object, "total_edges", 1),
        .corpus_inputs = get_scaled(object, "corpus_inputs", 1),
        .new_inputs = get_scaled(object, "new_inputs", 1),
        .crashes = get_scaled(object, "crashes", 1),
        .timeouts = get_scaled(object, "timeouts", 1),
    };

    if (!run.target || !target_name_is_valid(run.target) || run.round_id == ABSENT)
        return error_set(&ingest->error, -EINVAL, "a round needs a target's name and a round_id");
    const int r = db_end(db, db_begin(db, TRANSACTION_DURABLE) ?: round_run_record(db, &run));
    return r < 0 ? error_set(&ingest->error, r, "%s", db_message(db)) : 0;
}

static int take_line(Ingest *ingest, const Line *line) {
    const Call *call = ingest->call;
    const char *text = startswith(line->text, "\xef\xbb\xbf") ?: line->text;
    json_error_t why;

    if (text[strspn(text, " \t\r")] == '\0' && strlen(line->text) == line->size)
        return 0;
    AUTO_JSON json_t *object =
        json_loadb(text, line->size - (size_t) (text - line->text), JSON_ALLOW_NUL, &why);
    const char *name = json_get_text(object, "event");
    if (!name)
        return error_set(&ingest->error, -EINVAL, "not an event: %s",
                         object ? "it has no key \"event\"" : why.text);

    Event event = { object, event_origin(object), json_get_time(object, "time") };
    event.time = event.time != ABSENT ? event.time : time_now();
    event.origin.target = event.origin.target ?: call->target;
    event.origin.campaign_id =
        event.origin.campaign_id != ABSENT ? event.origin.campaign_id : call->campaign_id;

    if (streq(name, "artifact"))
        return take_artifact(ingest, &event);
    if (streq(name, "round"))
        return take_round(ingest, &event);
    if (streq(name, "coverage"))
        return take_for_campaign(ingest, &event, take_coverage);
    if (streq(name, "failure"))
        return take_for_campaign(ingest, &event, take_failure);
    const bool is_status = streq(name, "status");
    if (!is_status && !streq(name, "attempt_end"))
        return 0;

    /* The next status makes up for a lost one, and going on keeps the metrics flowing. */
    const int r = take_for_campaign(ingest, &event, is_status ? take_status : take_attempt_end);
    if (db_error_is_passing(r) && !ingest->failing)
        log_warning("%s", ingest->error.message);
    ingest->failing = db_error_is_passing(r);
    return ingest->failing ? 0 : r;
}

/* Returns false if the database has failed. A bad line is reported and skipped. */
static bool handle_line(Ingest *ingest, Input *input, const Line *line) {
    const bool is_rest = input->skipping;
    input->skipping = line->cut;
    if (is_rest)
        return true;

    input->number++;
    const int r = line->cut ? error_set(&ingest->error, -EINVAL, "the line is longer than 1 MiB")
                            : take_line(ingest, line);
    /* Damage may lie in one table alone, and the repair records the artifacts that we cannot. */
    const bool fatal = r < 0 && r != -EINVAL && r != -ENOENT && r != -EBADMSG;
    if (r < 0 && (ingest->refused++ < COMPLAINTS_MAX || fatal))
        log_error("%s:%lu: %s", input->name, input->number, ingest->error.message);
    return !fatal;
}

static bool read_some(Ingest *ingest, Input *input, struct pollfd *from) {
    char chunk[16384];
    const char *data = chunk;
    Line line;

    const ssize_t n = read(from->fd, chunk, sizeof chunk);
    if (n < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    if (n < 0) {
        log_error("cannot read %s: %m", input->name);
        ingest->refused++;
    }
    if (n <= 0) {
        closep(&from->fd);
        return !splitter_finish(&input->lines, &line) || handle_line(ingest, input, &line);
    }
    for (size_t size = (size_t) n; splitter_next(&input->lines, &data, &size, &line);)
        if (!handle_line(ingest, input, &line))
            return false;
    return true;
}

static bool read_all(Ingest *ingest, Input *inputs, struct pollfd *fds, size_t count) {
    for (size_t open = count; open > 0;) {
        (void) poll(fds, count, -1);
        open = 0;
        for (size_t i = 0; i < count; i++) {
            if (fds[i].revents && !read_some(ingest, &inputs[i], &fds[i]))
                return false;
            open += fds[i].fd >= 0;
        }
    }
    return true;
}

/* /dev/fd/N is taken as that descriptor: opening it anew would wait for a writer that may be gone. */
static int input_open(const char *name) {
    const char *number = startswith(name, "/dev/fd/");
    int64_t fd = STDIN_FILENO;
    if (streq(name, "-") || (number && parse_integer(number, 0, INT32_MAX, &fd) == 0))
        return fcntl((int) fd, F_DUPFD_CLOEXEC, 0);
    return open(name, O_RDONLY | O_CLOEXEC | O_NOCTTY);
}

int verb_ingest(Call *call) {
    Ingest ingest = { .call = call };
    Input inputs[INPUTS_MAX];
    struct pollfd fds[INPUTS_MAX];
    size_t count = 0;

    do {
        const char *name = call->arguments[count] ?: "-";
        inputs[count] = (Input){ .name = streq(name, "-") ? "stdin" : name, .lines.limit = EVENT_SIZE_MAX };
        fds[count] = (struct pollfd){ .fd = input_open(name), .events = POLLIN };
        if (fds[count].fd < 0)
            return cli_fail(EXIT_FAILURE, "cannot read %s: %m", name);
    } while (call->arguments[count++] && call->arguments[count]);

    const bool complete = read_all(&ingest, inputs, fds, count);
    for (size_t i = 0; i < count; i++)
        splitter_done(&inputs[i].lines);
    if (ingest.refused > COMPLAINTS_MAX)
        log_error("%lu lines in all were refused", ingest.refused);
    return complete && ingest.refused == 0 && !ingest.failing ? EXIT_SUCCESS : EXIT_FAILURE;
}
