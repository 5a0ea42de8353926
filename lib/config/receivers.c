/* The entries of notify:. */
#include <strings.h>

#include "base/text.h"
#include "base/url.h"
#include "config/entries.h"
#include "digest/digest.h"

enum {
    PER_HOUR_DEFAULT = 10
};

static const struct {
    const char *key;
    const char *home; /* where a project lies that is given as OWNER/NAME */
} kinds[RECEIVER_KIND_COUNT] = {
    [RECEIVER_COMMAND] = { "command", NULL },
    [RECEIVER_WEBHOOK] = { "webhook", NULL },
    [RECEIVER_GITHUB] = { "github", "https://github.com" },
    [RECEIVER_GITLAB] = { "gitlab", "https://gitlab.com" },
    [RECEIVER_GITEA] = { "gitea", NULL },
};

/* Takes the address as a browser or git shows it. */
static int read_project(const Node *value, Receiver *receiver, Error *error) {
    static const char *const endings[] = { "/", "/issues", "/-", ".git" };
    const char *home = kinds[receiver->kind].home;

    if (home && !strchr(receiver->url, ':'))
        str_replace(&receiver->url, xasprintf("%s/%s", home, receiver->url));
    for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
        if (endswith(receiver->url, endings[i]))
            receiver->url[strlen(receiver->url) - strlen(endings[i])] = '\0';

    const char *host = url_after_scheme(receiver->url), *path = host ? strchr(host, '/') : NULL;
    /* It is not repeated, in case it holds a token. */
    if (!path || !strchr(path + 1, '/') || strpbrk(host, "@?# \t") || strstr(host, "//"))
        return node_error(value, error,
                          "%s needs the project's address, like https://HOST/OWNER/NAME, and no token in it",
                          kinds[receiver->kind].key);
    return 0;
}

static int read_kind(const char *key, const Node *value, void *field, Error *error) {
    Receiver *receiver = field;

    if (receiver->url || receiver->command.count > 0)
        return node_error(value, error, "a receiver has either %s or %s; start each with its own '- '",
                          kinds[receiver->kind].key, key);
    while (strcasecmp(key, kinds[receiver->kind].key) != 0)
        receiver->kind++;
    if (receiver->kind == RECEIVER_COMMAND)
        return key_read_command(key, value, &receiver->command, error);

    const int r = key_read_text(key, value, &receiver->url, error);
    if (r < 0 || receiver_is_tracker(receiver))
        return r ?: read_project(value, receiver, error);
    /* The URL is often a secret, and so is not repeated. */
    return url_after_scheme(receiver->url)
               ? 0
               : node_error(value, error, "a webhook must start with https:// or http://");
}

static int read_severity(const char *key, const Node *value, void *field, Error *error) {
    const int r = node_expect(value, NODE_TEXT, key, error) ?: severity_from_name(value->text);
    if (r == -ENOENT)
        return node_error(value, error, "there is no severity '%s'; write low, medium or high", value->text);
    if (r >= 0)
        *(Severity *) field = (Severity) r;
    return MIN(r, 0);
}

static int read_per_hour(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_COUNT, 1, "a whole number from 1, like 10", field, error);
}

static int refuse_token(const char *key, const Node *value, void *field, Error *error) {
    (void) key, (void) field;
    return node_error(
        value, error,
        "a token does not belong in this file; put it in its own, and name that in token-file:");
}

static const Key receiver_keys[] = {
    { "command", read_kind, 0 },
    { "webhook", read_kind, 0 },
    { "github", read_kind, 0 },
    { "gitlab", read_kind, 0 },
    { "gitea", read_kind, 0 },
    { "severity", read_severity, offsetof(Receiver, severity) },
    { "fixes", key_read_switch, offsetof(Receiver, fixes) },
    { "token-file", key_read_path, offsetof(Receiver, token_file) },
    { "token", refuse_token, 0 },
    { "labels", key_read_texts, offsetof(Receiver, labels) },
    { "per-hour", read_per_hour, offsetof(Receiver, per_hour) },
    { "disclose", key_read_switch, offsetof(Receiver, disclose) },
    { "automatic", key_read_switch, offsetof(Receiver, automatic) },
    { 0 },
};

static int read_receiver(const Node *node, Receiver *receiver, Error *error) {
    *receiver =
        (Receiver){ .origin = node_place(node), .per_hour = ABSENT, .disclose = ABSENT, .automatic = ABSENT };
    const int r = keys_read("a receiver", node, receiver_keys, receiver, NULL, error);
    if (r < 0)
        return r;

    if (!receiver->url && receiver->command.count == 0)
        return node_error(node, error,
                          "a receiver has either 'command: [PROGRAM]' or 'webhook: URL', or else github:, "
                          "gitlab: or gitea:");
    if (!receiver_is_tracker(receiver) &&
        (receiver->token_file || receiver->labels.count > 0 || receiver->per_hour != ABSENT ||
         receiver->disclose != ABSENT || receiver->automatic != ABSENT))
        return node_error(
            node, error,
            "only a tracker takes token-file, labels, per-hour, disclose and automatic; remove it");
    if (receiver_is_tracker(receiver) && !receiver->token_file)
        return node_error(node, error,
                          "this tracker has no token; put one in a file, and name that in token-file:");
    receiver->per_hour = receiver->per_hour == ABSENT ? PER_HOUR_DEFAULT : receiver->per_hour;
    receiver->disclose = receiver->disclose == true;
    receiver->automatic = receiver->automatic != false;
    return 0;
}

static int check_last_is_new(const Node *node, const Config *config, Error *error) {
    const Receiver *last = &config->receivers[config->receiver_count - 1];

    for (const Receiver *other = config->receivers; other < last && receiver_is_tracker(last); other++)
        if (receiver_is_tracker(other) && strcasecmp(other->url, last->url) == 0)
            return node_error(node, error, "this project is a tracker already, at %s; keep one entry",
                              other->origin);
    return 0;
}

int config_read_receivers(const char *key, const Node *value, void *field, Error *error) {
    Config *config = field;
    int r = node_expect(value, NODE_LIST, key, error);
    config->receivers = xcalloc(value->count + 1, sizeof(Receiver));
    for (size_t i = 0; r == 0 && i < value->count; i++)
        r = read_receiver(value->entries[i].value, &config->receivers[config->receiver_count++], error)
                ?: check_last_is_new(value->entries[i].value, config, error);
    return r;
}

char *receiver_key(const Receiver *receiver) {
    AUTO_FREE char *name = receiver->url ? xstrdup(receiver->url) : strv_join(&receiver->command, "\n");
    char key[SHA1_HEX_SIZE + 1];

    digest_sha1(name, strlen(name), key);
    return xstrdup(key);
}

const Receiver *config_tracker(const Config *config, const char *url) {
    for (size_t i = 0; i < config->receiver_count; i++)
        if (receiver_is_tracker(&config->receivers[i]) && streq(config->receivers[i].url, url))
            return &config->receivers[i];
    return NULL;
}
