#include "client.h"

#include <ctype.h>
#include <curl/curl.h>

#include "base/buffer.h"
#include "base/input.h"
#include "base/text.h"

#define TIMEOUT (30 * SECOND)
#define LIMIT_WAIT_MIN SECOND
#define LIMIT_WAIT_USUAL MINUTE
#define LIMIT_WAIT_MAX (2 * HOUR)

enum {
    REPLY_SIZE_MAX = 32 * 1024 * 1024,
    PAGES_MAX = 200,
};

DEFINE_CLEANUP(CURL *, curl_easy_cleanup)

Client client_new(const Receiver *receiver) {
    const Service *service = service_of(receiver);
    return (Client){ .receiver = receiver, .service = service, .api = service->project_api(receiver->url) };
}

void client_done(Client *client) {
    free(client->api);
    free(client->token);
}

static int read_token(Client *client) {
    const char *path = client->receiver->token_file;
    AUTO_FREE char *text = NULL;

    if (input_read(path, &text, &client->error) < 0)
        return error_set(&client->error, -EACCES, "%s: token-file: %s", client->receiver->origin,
                         client->error.message);
    const char *token = input_trim(text), *end = token;
    while (isgraph((unsigned char) *end))
        end++;
    if (end == token || *end != '\0')
        return error_set(&client->error, -EACCES,
                         "%s holds no token; write just the token there, as one word", path);
    client->token = xstrdup(token);
    return 0;
}

static size_t receive(char *data, size_t size, size_t count, void *reply) {
    buffer_append(reply, data, size * count);
    return ((Buffer *) reply)->size > REPLY_SIZE_MAX ? 0 : size * count;
}

static const char *header_of(CURL *curl, const char *name) {
    struct curl_header *header;
    return curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value : "";
}

/* The time to wait if the reply speaks of a rate limit, or else 0. GitHub answers those with 403 too. */
static int64_t limit_wait(CURL *curl, long status, const char *message) {
    const bool is_spent = streq(header_of(curl, "X-RateLimit-Remaining"), "0");
    const char *reset = header_of(curl, is_spent ? "X-RateLimit-Reset" : "RateLimit-Reset");
    curl_off_t seconds = 0;
    int64_t at;

    (void) curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
    if (status != 429 && !(status == 403 && (is_spent || seconds > 0 || strcasestr(message, "rate limit"))))
        return 0;
    if (seconds > 0)
        return MIN(seconds, LIMIT_WAIT_MAX / SECOND) * SECOND;
    if (parse_integer(reset, 1, INT64_MAX / SECOND, &at) == 0)
        return MIN(MAX(at * SECOND - time_now(), LIMIT_WAIT_MIN), LIMIT_WAIT_MAX);
    return LIMIT_WAIT_USUAL;
}

static int explain_status(Client *client, CURL *curl, long status, const char *path, const json_t *reply) {
    const Receiver *receiver = client->receiver;
    const json_t *said = json_object_get(reply, "message") ?: json_object_get(reply, "error");
    AUTO_FREE char *raw =
        !said || json_is_string(said) ? xstrdup(json_string_value(said)) : json_format(said);
    /* A server may repeat what it was sent. */
    AUTO_FREE char *message = text_replace(raw ?: "no reason given", client->token, "***");
    const int64_t wait = limit_wait(curl, status, message);
    const bool is_of_issue = startswith(path, "/issues/");

    if (wait > 0) {
        client->retry_at = time_now() + wait;
        return error_set(&client->error, -EBUSY, "%s limits our requests; the next goes in %s", receiver->url,
                         format_duration(wait).text);
    }
    if (status == 401 || status == 403)
        return error_set(
            &client->error, -EACCES,
            "%s has refused the token in %s (%ld: %.200s); put one there that has not expired, with %s",
            client->service->name, receiver->token_file, status, message, client->service->token_needs);
    if (status / 100 == 3 && !is_of_issue)
        return error_set(&client->error, -EACCES, "%s has moved; write its new address at %s", receiver->url,
                         receiver->origin);
    if ((status == 404 || status == 410) && !is_of_issue)
        return error_set(
            &client->error, -EACCES,
            "%s has no tracker that the token in %s may see; correct the address at %s, or give the token %s",
            receiver->url, receiver->token_file, receiver->origin, client->service->token_needs);
    return error_set(&client->error, status >= 500 || status == 408 ? -EIO : -EINVAL,
                     "%s has answered %ld: %.200s", receiver->url, status, message);
}

/* Returns whether the reply has another page. Redirects are not followed, so the token goes nowhere else. */
static int perform(Client *client, const char *method, const char *path, const json_t *body,
                   json_t **ret_reply) {
    const int r = client->token ? 0 : read_token(client);
    if (r < 0)
        return r;

    CLEANUP(curl_easy_cleanupp) CURL *curl = must_have(curl_easy_init());
    CLEANUP(buffer_done) Buffer text = { 0 };
    AUTO_FREE char *url = xasprintf("%s%s", client->api, path), *fields = body ? json_format(body) : NULL;
    AUTO_FREE char *authorisation = xasprintf("Authorization: Bearer %s", client->token);
    struct curl_slist *headers = must_have(curl_slist_append(NULL, authorisation));
    long status = 0, sent = 0;

    (void) curl_slist_append(headers, "Accept: application/json");
    (void) curl_slist_append(headers, "Content-Type: application/json");
    (void) curl_slist_append(headers, "Expect:");
    (void) curl_easy_setopt(curl, CURLOPT_URL, url);
    (void) curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    (void) curl_easy_setopt(curl, CURLOPT_USERAGENT, "fuzzpipe/" FUZZPIPE_VERSION);
    (void) curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (fields)
        (void) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, fields);
    (void) curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    (void) curl_easy_setopt(curl, CURLOPT_WRITEDATA, &text);
    (void) curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long) (TIMEOUT / MSEC));
    const CURLcode code = curl_easy_perform(curl);
    (void) curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    (void) curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
    curl_slist_free_all(headers);
    if (code != CURLE_OK)
        return error_set(&client->error, sent > 0 ? -EIO : -ECONNREFUSED, "%s %s: %s",
                         sent > 0 ? "no answer from" : "cannot reach", client->receiver->url,
                         curl_easy_strerror(code));

    AUTO_JSON json_t *reply = json_loadb(buffer_text(&text), text.size, JSON_ALLOW_NUL, NULL);
    if (status / 100 != 2)
        return explain_status(client, curl, status, path, reply);
    if (ret_reply && !reply)
        return error_set(&client->error, -EIO, "%s does not answer as %s does; check the address at %s",
                         client->receiver->url, client->service->name, client->receiver->origin);
    if (ret_reply)
        *ret_reply = TAKE(reply);
    return strstr(header_of(curl, "Link"), "rel=\"next\"") != NULL;
}

int client_request(Client *client, const char *method, const char *path, json_t *body, json_t **ret_reply) {
    const int r = perform(client, method, path, body, ret_reply);
    json_decref(body);
    return MIN(r, 0);
}

int client_find(Client *client, const char *path, const char *key, const char *mark, json_t **ret_item) {
    for (int page = 1; page <= PAGES_MAX; page++) {
        AUTO_FREE char *paged = xasprintf("%s&page=%d", path, page);
        AUTO_JSON json_t *items = NULL;

        const int has_more = perform(client, "GET", paged, NULL, &items);
        if (has_more < 0)
            return has_more;
        if (!json_is_array(items))
            return error_set(&client->error, -EIO, "%s has answered with no list", client->receiver->url);
        for (size_t i = 0; i < json_array_size(items); i++)
            if (strstr(json_get_text(json_array_get(items, i), key) ?: "", mark)) {
                *ret_item = json_incref(json_array_get(items, i));
                return true;
            }
        if (!has_more)
            return false;
    }
    return error_set(&client->error, -E2BIG, "a list of %s has more than %d pages", client->receiver->url,
                     PAGES_MAX);
}
