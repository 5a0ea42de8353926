/* What Prometheus scrapes, and what Alertmanager sends back. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "campaign/metrics.h"
#include "db/alert.h"
#include "handlers.h"
#include "host/textfile.h"

#define TYPE_METRICS "text/plain; version=0.0.4; charset=utf-8"
#define TEXTFILE_BYTES_MAX ((size_t) MIB)

enum {
    ALERT_BYTES_MAX = 16 * 1024
};

/* A family's samples must stand together, though each campaign has a file of its own. families maps
 * each HELP line to an array of the lines below it. */
static void merge(json_t *families, Buffer *text) {
    json_t *family = NULL;

    for (char *rest = text->data, *line; (line = strsep(&rest, "\n"));)
        if (startswith(line, "# HELP ")) {
            if (!(family = json_object_get(families, line)))
                (void) json_object_set_new_nocheck(families, line, family = json_array());
        } else if (family && line[0] != '\0' && (line[0] != '#' || json_array_size(family) == 0))
            (void) json_array_append_new(family, json_string_nocheck(line));
}

/* Takes over path. A file that is not there yet, or any more, has no samples. */
static void merge_file(json_t *families, char *path) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    if (file_read(path, TEXTFILE_BYTES_MAX, &text) == 0)
        merge(families, &text);
    free(path);
}

int get_metrics(Exchange *x) {
    const Config *config = &x->loaded->config;
    CLEANUP(campaign_list_done) CampaignList live = { 0 };
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_JSON json_t *families = must_have(json_object());
    const char *help;
    json_t *lines;

    if (check_db(x, campaign_metrics_render(x->db, &text) ?: campaign_list_live(x->db, &live)) < 0)
        return REFUSED;
    merge_file(families, path_join(config->textfile, TEXTFILE_BUDGET));
    LIST_FOREACH (campaign, &live)
        merge_file(families, textfile_of_instance(config, campaign->instance));
    json_object_foreach (families, help, lines) {
        buffer_printf(&text, "%s\n", help);
        for (size_t i = 0; i < json_array_size(lines); i++)
            buffer_printf(&text, "%s\n", json_string_value(json_array_get(lines, i)));
    }
    return reply_buffer(x, MHD_HTTP_OK, TYPE_METRICS, &text);
}

int post_alerts(Exchange *x) {
    AUTO_JSON json_t *body = NULL;
    if (body_object(x, &body) < 0)
        return REFUSED;

    const json_t *alerts = json_object_get(body, "alerts");
    bool valid = json_is_array(alerts);
    for (size_t i = 0; i < json_array_size(alerts); i++) {
        const json_t *alert = json_array_get(alerts, i);
        valid &= json_is_object(alert) &&
                 json_dumpb(alert, NULL, 0, JSON_COMPACT | JSON_ENSURE_ASCII) <= ALERT_BYTES_MAX;
    }
    if (!valid)
        return refuse(x, MHD_HTTP_UNPROCESSABLE_CONTENT,
                      "alerts must be an array of objects of up to %d bytes each, as Alertmanager sends",
                      ALERT_BYTES_MAX);
    return check_db(x, alert_record_all(x->db, alerts))
               ?: reply_json(x, MHD_HTTP_OK,
                             json_pack("{s:s, s:I}", "status", "received", "count",
                                       (json_int_t) json_array_size(alerts)));
}

int get_alerts(Exchange *x) {
    CLEANUP(alert_list_done) AlertList alerts = { 0 };
    Paging paging;
    if (query_paging(x, PAGE_ROWS_MAX, &paging) < 0 ||
        check_db(x, alert_list_before(x->db, paging.before, paging.limit, &alerts)) < 0)
        return REFUSED;
    return reply_rows(x, &alerts, alert_to_json, &paging);
}
