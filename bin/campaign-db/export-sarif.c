/* SARIF 2.1.0, with all that GitHub's code scanning asks for. */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"
#include "build/origin.h"
#include "cli/output.h"
#include "event/event.h"
#include "export.h"

#define SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"
#define RULE_HELP                                                                                            \
    "To see it again, run: fuzzctl repro BUG. The bug's number is the property id of the result."

static const struct {
    const char *brief;
    const char *full;
} rule_texts[KIND_SLOW] = {
    [KIND_CRASH] = { "An input crashes the program",
                     "A sanitizer, an assertion or a signal has ended the program on an input from the fuzzer." },
    [KIND_LEAK] = { "An input leaks memory", "Memory that was allocated for an input is never freed." },
    [KIND_TIMEOUT] = { "An input hangs the program", "An input from the fuzzer ran past the time limit." },
    [KIND_OOM] = { "An input exhausts memory", "An input from the fuzzer took more than the memory limit." },
};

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

/* The top of the checkout that a target comes from. For a fuzzer that was run by its path, that is the one
 * that holds the file, or else the one in which we stand. tops remembers TARGET=TOP. */
static char *top_of(const Config *config, const Example *example, Strv *tops) {
    if (!env_get(tops, example->target)) {
        CLEANUP(origin_done) Origin origin = origin_of(config, example->target, example->variant);
        env_set(tops, example->target, origin.top ?: "");
    }
    if (env_get(tops, example->target)[0] != '\0')
        return xstrdup(env_get(tops, example->target));

    AUTO_FREE char *here = path_absolute("."), *top = repository_top(here);
    AUTO_FREE char *file = path_absolute(example->file);
    if (top && path_below(file, top))
        return TAKE(top);
    char *own = repository_top(file);
    if (own)
        return own;
    return top ? TAKE(top) : TAKE(here);
}

/* GitHub refuses a whole file for one absolute path outside the repository. So a place that is not found
 * there loses its leading slash. A bug without a place is put on the first line of its fuzzer. */
static json_t *location_of(const Config *config, const Example *example, Strv *tops) {
    AUTO_FREE char *top = example->file ? top_of(config, example, tops) : NULL;
    AUTO_FREE char *found = top ? repository_path(top, example->file) : NULL;
    const char *named = example->file ?: example->target, *path = found ?: named;
    AUTO_FREE char *uri = uri_of(path + strspn(path, "/"));
    const json_int_t line = MAX(example->line, 1);

    return json_pack("[{s:{s:{s:s}, s:{s:I, s:i, s:I, s:i}}}]", "physicalLocation", "artifactLocation", "uri",
                     uri, "region", "startLine", line, "startColumn", 1, "endLine", line + 1, "endColumn", 1);
}

static json_t *result_of(const Bug *bug, const Example *example, json_t *locations) {
    AUTO_FREE char *message = message_of(bug->title);
    AUTO_FREE char *key = xasprintf("fuzzpipeSignature/v%" PRId64, example->version);
    AUTO_FREE char *reproducer = uri_of(bug->reproducer);
    /* GitHub follows an alert from run to run by this key alone, and a signature outlasts edits. */
    AUTO_FREE char *line_hash = xasprintf("%s:1", bug->signature);
    const bool fixed = bug->status == BUG_FIXED;

    json_t *result = must_have(
        json_pack("{s:s, s:s, s:s, s:{s:s}, s:o, s:{s:s, s:s}, s:I, s:[{s:{s:s}}], s:o}", "ruleId", bug->kind,
                  "kind", fixed ? "pass" : "fail", "level", fixed ? "none" : "error", "message", "text",
                  message, "locations", locations, "partialFingerprints", key, bug->signature,
                  "primaryLocationLineHash", line_hash, "occurrenceCount", (json_int_t) MAX(bug->hits, 1),
                  "attachments", "artifactLocation", "uri", reproducer, "properties", bug_to_json(bug)));
    if (bug->status == BUG_IGNORED)
        (void) json_object_set_new(result, "suppressions", json_pack("[{s:s}]", "kind", "external"));
    return result;
}

static json_t *rule_of(Kind kind) {
    return json_pack("{s:s, s:{s:s}, s:{s:s}, s:{s:s}}", "id", kind_name(kind), "shortDescription", "text",
                     rule_texts[kind].brief, "fullDescription", "text", rule_texts[kind].full, "help", "text",
                     RULE_HELP);
}

/* Up to the first result. */
static void print_head(void) {
    AUTO_JSON json_t *rules = must_have(json_array());

    for (Kind kind = 0; kind < KIND_SLOW; kind++)
        (void) json_array_append_new(rules, rule_of(kind));
    AUTO_JSON json_t *tool = must_have(json_pack("{s:{s:s, s:s, s:O}}", "driver", "name", "fuzzpipe",
                                                 "version", FUZZPIPE_VERSION, "rules", rules));
    AUTO_FREE char *text = json_format(tool);
    (void) printf("{\"$schema\":\"" SCHEMA "\",\"version\":\"2.1.0\",\"runs\":[{\"tool\":%s,\"results\":[",
                  text);
}

int export_sarif(const Call *call, const BugIdList *ids) {
    CLEANUP(bug_done) Bug bug = { 0 };
    CLEANUP(example_done) Example example = { 0 };
    CLEANUP(strv_done) Strv tops = { 0 };
    const char *separator = "";

    print_head();
    LIST_FOREACH (id, ids) {
        if (bug_get(call->db, *id, &bug) < 0 || example_get(call->db, bug.example_id, &example) < 0)
            return call_fail(call);
        if (bug.id != *id) /* it has just been merged into another */
            continue;
        AUTO_JSON json_t *result = result_of(&bug, &example, location_of(&call->config, &example, &tops));
        AUTO_FREE char *text = json_format(result);
        (void) printf("%s%s", separator, text);
        separator = ",";
    }
    (void) puts("]}]}");
    return EXIT_SUCCESS;
}
