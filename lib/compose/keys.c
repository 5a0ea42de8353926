#include "compose/keys.h"

#include "base/path.h"
#include "base/text.h"
#include "compose/canonical.h"

typedef enum OptionForm {
    FORM_TEXTS,  /* one value or a list: the flag for each */
    FORM_SWITCH, /* the flag alone, if true */
    FORM_PAIRS,  /* a map: the flag for each NAME=VALUE, or NAME=SOFT:HARD */
    FORM_DEVICES,
    FORM_SECURITY,
} OptionForm;

typedef struct Option {
    const char *key, *flag;
    OptionForm form;
} Option;

static const Option docker_options[] = {
    { "cap_add", "--cap-add", FORM_TEXTS },
    { "cap_drop", "--cap-drop", FORM_TEXTS },
    { "device_cgroup_rules", "--device-cgroup-rule", FORM_TEXTS },
    { "devices", "--device", FORM_DEVICES },
    { "dns", "--dns", FORM_TEXTS },
    { "dns_opt", "--dns-option", FORM_TEXTS },
    { "dns_search", "--dns-search", FORM_TEXTS },
    { "domainname", "--domainname", FORM_TEXTS },
    { "extra_hosts", "--add-host", FORM_TEXTS },
    { "group_add", "--group-add", FORM_TEXTS },
    { "hostname", "--hostname", FORM_TEXTS },
    { "init", "--init", FORM_SWITCH },
    { "ipc", "--ipc", FORM_TEXTS },
    { "pid", "--pid", FORM_TEXTS },
    { "platform", "--platform", FORM_TEXTS },
    { "privileged", "--privileged", FORM_SWITCH },
    { "read_only", "--read-only", FORM_SWITCH },
    { "runtime", "--runtime", FORM_TEXTS },
    { "security_opt", "--security-opt", FORM_SECURITY },
    { "shm_size", "--shm-size", FORM_TEXTS },
    { "sysctls", "--sysctl", FORM_PAIRS },
    { "tmpfs", "--tmpfs", FORM_TEXTS },
    { "ulimits", "--ulimit", FORM_PAIRS },
    { "userns_mode", "--userns", FORM_TEXTS },
    { "uts", "--uts", FORM_TEXTS },
};

/* clang-format off */
/* Not honoured, though the fuzzer may count on them. */
static const char *const unsupported_keys[] = {
    "configs", "depends_on", "gpus", "links", "models", "post_start", "pre_start", "secrets",
    "use_api_socket", "volumes_from", NULL,
};

static const char *const other_keys[] = {
    /* Read elsewhere. */
    "build", "command", "entrypoint", "env_file", "environment", "extends", "image", "ports", "profiles",
    "provider", "user", "volumes", "working_dir",
    /* A campaign has its own limits, network, name, log and restarts. */
    "blkio_config", "cgroup", "cgroup_parent", "container_name", "cpu_count", "cpu_percent", "cpu_period",
    "cpu_quota", "cpu_rt_period", "cpu_rt_runtime", "cpu_shares", "cpus", "cpuset", "deploy", "expose",
    "external_links", "healthcheck", "logging", "mac_address", "mem_limit", "mem_reservation",
    "mem_swappiness", "memswap_limit", "network_mode", "networks", "oom_kill_disable", "oom_score_adj",
    "pids_limit", "pre_stop", "restart", "scale", "stdin_open", "stop_grace_period", "stop_signal", "tty",
    /* Of no consequence to a fuzzer. */
    "annotations", "attach", "credential_spec", "develop", "isolation", "label_file", "labels",
    "pull_policy", "pull_refresh_after", "storage_opt", NULL,
};
/* clang-format on */

static int check_keys(const Node *map, const char *what, const Strv *known, Error *error) {
    NODE_FOREACH (entry, map) {
        const char *key = entry->key->text;
        if (!startswith(key, "x-") && !strv_contains(known, key))
            return node_error(entry->key, error, "unknown key '%s' in %s%s", key, what,
                              text_suggest(key, known).text);
    }
    return 0;
}

int compose_check_document(const Node *document, Error *error) {
    CLEANUP(strv_done) Strv known = { 0 };
    strv_add_all(&known, "services", "configs", "include", "jobs", "models", "name", "networks", "secrets",
                 "version", "volumes");
    const int r = node_expect(document, NODE_MAP, "a Compose file", error);
    return r < 0 ? r : check_keys(document, "a Compose file", &known, error);
}

static int read_pairs(const char *key, const Node *map, Strv *values, Error *error) {
    const int r = node_expect(map, NODE_MAP, key, error);
    if (r < 0)
        return r;
    NODE_FOREACH (entry, map) {
        const char *soft = node_get_text(entry->value, "soft"), *hard = node_get_text(entry->value, "hard");
        if (soft && hard)
            strv_addf(values, "%s=%s:%s", entry->key->text, soft, hard);
        else if (entry->value->type == NODE_TEXT)
            strv_addf(values, "%s=%s", entry->key->text, entry->value->text);
        else if (entry->value->type != NODE_NULL)
            return node_error(entry->value, error,
                              "cannot read this entry of %s; give it a number, or soft: and hard:", key);
    }
    return 0;
}

static int read_devices(const char *key, const Node *list, Strv *values, Error *error) {
    int r = node_expect(list, NODE_LIST, key, error);
    for (size_t i = 0; r == 0 && i < list->count; i++) {
        const Node *item = list->entries[i].value;
        const char *source = node_get_text(item, "source");
        const char *target = node_get_text(item, "target") ?: source;
        if (source)
            strv_addf(values, "%s:%s:%s", source, target, node_get_text(item, "permissions") ?: "rwm");
        else
            r = node_texts(item, "a device", values, error);
    }
    return r;
}

/* The docker command would look for a seccomp profile in whatever directory it is run. */
static int read_security(const char *key, const Node *list, const char *dir, Strv *values, Error *error) {
    const int r = node_texts(list, key, values, error);
    for (size_t i = 0; i < values->count; i++) {
        const char *profile =
            startswith(values->items[i], "seccomp=") ?: startswith(values->items[i], "seccomp:");
        if (profile && !streq(profile, "unconfined") && !streq(profile, "builtin")) {
            AUTO_FREE char *path = path_join(dir, profile);
            str_replace(&values->items[i], xasprintf("seccomp=%s", path));
        }
    }
    return r;
}

static int add_option(const Option *option, const Node *service, const char *dir, Strv *options,
                      Error *error) {
    CLEANUP(strv_done) Strv values = { 0 };
    const Node *node = node_get(service, option->key);
    bool on = false;
    int r = 0;

    if (!node_is_given(node))
        return 0;
    switch (option->form) {
    case FORM_TEXTS:
        r = node_texts(node, option->key, &values, error);
        break;
    case FORM_SWITCH:
        r = compose_switch(service, option->key, &on, error);
        break;
    case FORM_PAIRS:
        r = read_pairs(option->key, node, &values, error);
        break;
    case FORM_DEVICES:
        r = read_devices(option->key, node, &values, error);
        break;
    case FORM_SECURITY:
        r = read_security(option->key, node, dir, &values, error);
        break;
    }

    if (on)
        strv_add(options, option->flag);
    STRV_FOREACH (value, &values)
        if (value[0] != '\0')
            strv_addf(options, "%s=%s", option->flag, value);
    return r;
}

int compose_read_options(const Node *service, const char *dir, Strv *options, Strv *warnings, Error *error) {
    CLEANUP(strv_done) Strv known = { 0 };
    strv_add_array(&known, other_keys);
    strv_add_array(&known, unsupported_keys);

    for (const char *const *key = unsupported_keys; *key; key++) {
        const Entry *entry = node_find(service, *key);
        if (entry && node_is_given(entry->value))
            strv_addf(warnings, "%s:%u: a campaign runs without %s:; check that the fuzzer can",
                      entry->key->file, entry->key->line, *key);
    }
    for (size_t i = 0; i < ARRAY_SIZE(docker_options); i++) {
        strv_add(&known, docker_options[i].key);
        const int r = add_option(&docker_options[i], service, dir, options, error);
        if (r < 0)
            return r;
    }
    return check_keys(service, "a service", &known, error);
}
