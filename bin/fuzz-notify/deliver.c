#include "deliver.h"

#include <curl/curl.h>
#include <limits.h>
#include <signal.h>

#include "base/text.h"
#include "process/child.h"

DEFINE_CLEANUP(CURL *, curl_easy_cleanup)

static void set_variable(Strv *env, const char *name, const json_t *value) {
    AUTO_FREE char *raw = json_is_integer(value) ? json_format(value) : xstrdup(json_string_value(value));
    AUTO_FREE char *text = text_printable(raw ?: "");
    env_set(env, name, text);
}

int deliver_to_command(const Strv *command, const json_t *event, int64_t timeout, Error *error) {
    CLEANUP(buffer_done) Buffer input = { 0 };
    AUTO_FREE char *line = json_format(event);
    CLEANUP(strv_done) Strv env = { 0 };

    strv_add_array(&env, (const char *const *) environ);
    set_variable(&env, "FUZZ_EVENT", json_object_get(event, "event"));
    set_variable(&env, "FUZZ_TARGET", json_object_get(event, "target"));
    set_variable(&env, "FUZZ_CAMPAIGN_ID", json_object_get(event, "campaign_id"));
    set_variable(&env, "FUZZ_BUG_ID", json_object_get(event, "id"));
    set_variable(&env, "FUZZ_TEXT", json_object_get(event, "text"));
    buffer_printf(&input, "%s\n", line);

    const ChildEnd end = child_run(&(ChildOptions){
        .spawn = { .argv = command, .env = &env, .orphan_signal = SIGTERM },
        .input = &input,
        .timeout = timeout,
    });
    return child_check(end, command->items[0], error);
}

/* Chat services read "text" as markup, so a target's output could otherwise mention everyone in a channel. */
static const char *const markup_escapes[UCHAR_MAX + 1] = {
    ['&'] = "&amp;",
    ['<'] = "&lt;",
    ['>'] = "&gt;",
    ['@'] = "@\u200b",
};

static char *body_of(const json_t *event) {
    AUTO_JSON json_t *copy = must_have(json_deep_copy(event));
    CLEANUP(buffer_done) Buffer text = { 0 };

    for (const char *at = json_get_text(event, "text"); *at; at++) {
        const char *safe = markup_escapes[(unsigned char) *at];
        if (safe)
            buffer_puts(&text, safe);
        else
            buffer_append(&text, at, 1);
    }
    json_put_text(copy, "text", buffer_text(&text));
    return json_format(copy);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl gives the type */
static size_t discard(char *data, size_t size, size_t count, void *unused) {
    (void) data, (void) unused;
    return size * count;
}

int deliver_to_webhook(const char *url, const json_t *event, int64_t timeout, Error *error) {
    CLEANUP(curl_easy_cleanupp) CURL *curl = must_have(curl_easy_init());
    struct curl_slist *headers = must_have(curl_slist_append(NULL, "Content-Type: application/json"));
    AUTO_FREE char *body = body_of(event);
    long status = 0;

    (void) curl_slist_append(headers, "Expect:");
    (void) curl_easy_setopt(curl, CURLOPT_URL, url);
    (void) curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    (void) curl_easy_setopt(curl, CURLOPT_USERAGENT, "fuzzpipe/" FUZZPIPE_VERSION);
    (void) curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    (void) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    (void) curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    (void) curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long) (timeout / MSEC));
    const CURLcode code = curl_easy_perform(curl);
    (void) curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_slist_free_all(headers);

    /* The URL is often a secret, and so is not repeated. */
    if (code != CURLE_OK)
        return error_set(error, -EIO, "cannot reach the webhook: %s", curl_easy_strerror(code));
    return status / 100 == 2 ? 0 : error_set(error, -EIO, "the webhook answered with status %ld", status);
}
