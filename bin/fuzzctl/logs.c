#include <inttypes.h>

#include "base/splitter.h"
#include "cli/output.h"
#include "state/engine-log.h"
#include "verbs.h"

#define FOLLOW_INTERVAL (200 * MSEC)

typedef struct Reader {
    CampaignLog log;
    bool on_terminal; /* which gets no control characters; anything else gets the very bytes */
    Splitter lines;
} Reader;

static void reader_done(Reader *reader) {
    campaign_log_done(&reader->log);
    splitter_done(&reader->lines);
}

static void copy_new_output(Reader *reader) {
    char chunk[32768];
    Line line;

    for (size_t size; !ferror(stdout) && (size = campaign_log_read(&reader->log, chunk, sizeof chunk)) > 0;) {
        const char *data = chunk;
        if (!reader->on_terminal)
            (void) fwrite(data, 1, size, stdout);
        while (reader->on_terminal && splitter_next(&reader->lines, &data, &size, &line))
            output_foreign("", line.text);
    }
    (void) fflush(stdout);
}

int verb_logs(Call *call) {
    CLEANUP(campaign_done) Campaign campaign = { 0 };
    CLEANUP(reader_done) Reader reader = { .log = CAMPAIGN_LOG_INIT,
                                           .on_terminal = isatty(STDOUT_FILENO),
                                           .lines.limit = 64 * KIB };
    Line line;
    Error error;

    if (call->arguments.count != 1)
        return cli_usage("logs takes a campaign's id, or a target");
    const int status = call_open(call, DB_READ);
    if (status != EXIT_SUCCESS)
        return status;
    if (campaign_get_by_word(call->control.db, call->arguments.items[0], &campaign) < 0)
        return call_fail(call);

    if (campaign_log_open(call->config.state, campaign.id, &reader.log, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s", error.message);
    for (copy_new_output(&reader); call->follow && !state_is_final(campaign.state) && !ferror(stdout);
         copy_new_output(&reader)) {
        time_sleep(FOLLOW_INTERVAL);
        if (campaign_get(call->control.db, campaign.id, &campaign) < 0)
            return call_fail(call);
    }
    if (splitter_finish(&reader.lines, &line))
        output_foreign("", line.text);
    if (reader.log.fd < 0)
        log_info("campaign %" PRId64 " has no log: %s", campaign.id,
                 campaign.started_at == ABSENT ? "its engine has printed nothing" : "it was pruned");
    return EXIT_SUCCESS;
}
