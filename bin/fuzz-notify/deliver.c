#include "deliver.h"

#include <curl/curl.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/text.h"
#include "process/spawn.h"

DEFINE_CLEANUP(CURL *, curl_easy_cleanup)

static void set_variable(Strv *env, const char *name, const json_t *value) {
    AUTO_FREE char *number = json_is_integer(value) ? json_format(value) : NULL;
    AUTO_FREE char *text = text_printable(number ?: json_string_value(value) ?: "");
    env_set(env, name, text);
}

static int await_command(pid_t pid, int64_t timeout) {
    const int64_t deadline = time_monotonic() + timeout;
    int status;

    while ((status = process_poll(pid)) == -EAGAIN && time_monotonic() < deadline)
        time_sleep(5 * MSEC);
    if (status != -EAGAIN)
        return status;
    (void) kill(-pid, SIGKILL);
    (void) process_wait(pid);
    return -ETIMEDOUT;
}

int deliver_to_command(const Strv *command, const json_t *event, int64_t timeout, Error *error) {
    AUTO_CLOSE int input = memfd_create("event", MFD_CLOEXEC);
    AUTO_FREE char *line = json_format(event);
    CLEANUP(strv_done) Strv env = { 0 };

    strv_add_array(&env, (const char *const *) environ);
    set_variable(&env, "FUZZ_EVENT", json_object_get(event, "event"));
    set_variable(&env, "FUZZ_TARGET", json_object_get(event, "target"));
    set_variable(&env, "FUZZ_CAMPAIGN_ID", json_object_get(event, "campaign_id"));
    set_variable(&env, "FUZZ_BUG_ID", json_object_get(event, "id"));
    set_variable(&env, "FUZZ_TEXT", json_object_get(event, "text"));
    if (input < 0 || dprintf(input, "%s\n", line) < 0 || lseek(input, 0, SEEK_SET) < 0)
        return error_set(error, negative_errno(), "cannot hold the event: %m");

    const pid_t pid =
        process_spawn(&(Spawn){ .argv = command, .env = &env, .fds = { input }, .orphan_signal = SIGTERM });
    const int status = pid < 0 ? pid : await_command(pid, timeout);
    if (status < 0)
        return error_set(error, status, "%s %s: %m", status == -ETIMEDOUT ? "gave up on" : "cannot run",
                         command->items[0]);
    return status == 0 ? 0
                       : error_set(error, -EIO, "%s has failed with status %d", command->items[0], status);
}

/* Chat services read "text" as markup, in which a target's words could call on everyone. */
static char *body_of(const json_t *event) {
    AUTO_JSON json_t *copy = must_have(json_deep_copy(event));
    CLEANUP(buffer_done) Buffer text = { 0 };

    for (const char *at = json_get_text(event, "text"); *at; at++) {
        const char *safe = *at == '&'   ? "&amp;"
                           : *at == '<' ? "&lt;"
                           : *at == '>' ? "&gt;"
                           : *at == '@' ? "@\u200b"
                                        : NULL;
        buffer_append(&text, safe ?: at, safe ? strlen(safe) : 1);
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
