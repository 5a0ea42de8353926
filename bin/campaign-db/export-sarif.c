#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "cli/output.h"
#include "event/event.h"
#include "export.h"

/* In SARIF, brackets make a link and are escaped; braces make a placeholder and are doubled. */
static char *message_of(const char *title) {
    AUTO_FREE char *safe = text_printable(title);
    Buffer text = { 0 };
    for (const char *at = safe; *at; at++) {
        if (strchr("[]\\", *at))
            buffer_puts(&text, "\\");
        else if (strchr("{}", *at))
            buffer_append(&text, at, 1);
        buffer_append(&text, at, 1);
    }
    return buffer_take(&text);
}

static char *uri_of(const char *path) {
    Buffer uri = { 0 };
    buffer_puts(&uri, path[0] == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *) path; *at; at++)
        if (strchr("/-._~", *at) || (*at >= '0' && *at <= '9') ||
            ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z'))
            buffer_append(&uri, at, 1);
        else
            buffer_printf(&uri, "%%%02X", *at);
    return buffer_take(&uri);
}

static json_t *location_of(const Example *example) {
    const char *program = example->program ?: example->target;
    AUTO_FREE char *uri = uri_of(example->file ?: program);
    json_t *place = must_have(json_pack("{s:{s:s}}", "artifactLocation", "uri", uri));
    if (example->file && example->line > 0)
        (void) json_object_set_new(place, "region",
                                   json_pack("{s:I}", "startLine", (json_int_t) example->line));
    return json_pack("[{s:o}]", "physicalLocation", place);
}

static json_t *result_of(const Bug *bug, const Example *example) {
    AUTO_FREE char *message = message_of(bug->title);
    AUTO_FREE char *key = xasprintf("fuzzpipeSignature/v%" PRId64, example->version);
    AUTO_FREE char *reproducer = uri_of(bug->reproducer);
    const bool fixed = bug->status == BUG_FIXED;

    json_t *result = must_have(
        json_pack("{s:s, s:s, s:s, s:{s:s}, s:o, s:{s:s}, s:I, s:[{s:{s:s}}], s:o}", "ruleId", bug->kind,
                  "kind", fixed ? "pass" : "fail", "level", fixed ? "none" : "error", "message", "text",
                  message, "locations", location_of(example), "partialFingerprints", key, bug->signature,
                  "occurrenceCount", (json_int_t) MAX(bug->hits, 1), "attachments", "artifactLocation", "uri",
                  reproducer, "properties", bug_to_json(bug)));
    if (bug->status == BUG_IGNORED)
        (void) json_object_set_new(result, "suppressions", json_pack("[{s:s}]", "kind", "external"));
    return result;
}

int export_sarif(const Call *call, const BugList *bugs) {
    AUTO_JSON json_t *results = must_have(json_array()), *rules = must_have(json_array());
    CLEANUP(example_done) Example example = { 0 };

    for (Kind kind = 0; kind < KIND_SLOW; kind++)
        (void) json_array_append_new(rules, json_pack("{s:s}", "id", kind_name(kind)));
    LIST_FOREACH (bug, bugs) {
        if (example_get(call->db, bug->example_id, &example) < 0)
            return call_fail(call);
        if (bug->status != BUG_FIXED || call->status)
            (void) json_array_append_new(results, result_of(bug, &example));
    }
    output_json(must_have(json_pack("{s:s, s:[{s:{s:{s:s, s:s, s:O}}, s:O}]}", "version", "2.1.0", "runs",
                                    "tool", "driver", "name", "fuzzpipe", "version", FUZZPIPE_VERSION,
                                    "rules", rules, "results", results)));
    return EXIT_SUCCESS;
}
