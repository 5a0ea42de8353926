#include "deliver.h"

#include <curl/curl.h>
#include <signal.h>

#include "base/text.h"
#include "chat.h"
#include "process/child.h"

/* A mistaken Retry-After must not silence a receiver for days. */
#define RETRY_AFTER_MAX HOUR

/* The kernel starts no program with a variable of 128 KiB. */
#define VARIABLE_SIZE_MAX ((size_t) (32 * KIB))

DEFINE_CLEANUP(CURL *, curl_easy_cleanup)

static void set_variable(Strv *env, const char *name, const json_t *value) {
    AUTO_FREE char *raw = json_is_integer(value) ? json_format(value) : xstrdup(json_string_value(value));
    AUTO_FREE char *text = text_printable(raw ?: "");
    if (strlen(text) > VARIABLE_SIZE_MAX)
        str_replace(&text, utf8_repair(text, VARIABLE_SIZE_MAX));
    env_set(env, name, text);
}

int deliver_to_command(const Strv *command, const json_t *event, int64_t timeout, int output,
                       Failure *failure) {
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
        .spawn = { .argv = command,
                   .env = &env,
                   .fds = { [STDOUT_FILENO] = output },
                   .orphan_signal = SIGTERM },
        .input = &input,
        .timeout = timeout,
    });
    *failure = (Failure){ .is_refusal = end.cause == CHILD_EXITED };
    return child_check(end, command->items[0], &failure->error);
}

/* Slack and its like read "text". Discord reads the other keys, and each passes over what it does not know.
 */
static char *body_of(const json_t *event) {
    AUTO_JSON json_t *copy = must_have(json_deep_copy(event));
    AUTO_FREE char *text = chat_text(json_get_text(event, "text"));
    AUTO_FREE char *content = chat_discord_content(json_get_text(event, "text"));

    json_put_text(copy, "text", text);
    json_put_text(copy, "content", content);
    (void) json_object_set_new(copy, "allowed_mentions", json_pack("{s:[]}", "parse"));
    return json_format(copy);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl gives the type */
static size_t discard(char *data, size_t size, size_t count, void *unused) {
    (void) data, (void) unused;
    return size * count;
}

int deliver_to_webhook(const char *url, const json_t *event, int64_t timeout, Failure *failure) {
    CLEANUP(curl_easy_cleanupp) CURL *curl = must_have(curl_easy_init());
    struct curl_slist *headers = must_have(curl_slist_append(NULL, "Content-Type: application/json"));
    AUTO_FREE char *body = body_of(event);
    Error *error = &failure->error;
    curl_off_t seconds = 0;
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
    (void) curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
    curl_slist_free_all(headers);

    failure->retry_after = MIN(MAX(seconds, 0), RETRY_AFTER_MAX / SECOND) * SECOND;
    /* These three ask for another try: Request Timeout, Too Early and Too Many Requests. */
    failure->is_refusal =
        status / 100 == 4 && status != 408 && status != 425 && status != 429 && failure->retry_after == 0;

    /* The URL is often a secret, and so is not repeated. */
    if (code != CURLE_OK)
        return error_set(error, -EIO, "cannot reach the webhook: %s", curl_easy_strerror(code));
    return status / 100 == 2 ? 0 : error_set(error, -EIO, "the webhook answered with status %ld", status);
}
