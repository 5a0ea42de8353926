#include "compose/role.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"

/* clang-format off */
/* Matched against the name of a service and of its image. They count even if the image is built, as is often
 * done to add dashboards. */
static const char *const monitoring[] = {
    "alertmanager", "alloy", "cadvisor", "grafana", "grafana-*", "jaeger", "loki", "mimir", "netdata",
    "node[-_]exporter", "opentelemetry-collector*", "otel-collector", "prometheus", "prometheus-*",
    "promtail", "pushgateway", "telegraf", "tempo", "thanos", "victoria-metrics", "vmagent", NULL,
};

/* Matched only against an image that is pulled: one that is built may well be a fuzzer for that software. */
static const char *const stock[] = {
    "*[-_]exporter", "adminer", "caddy", "cassandra", "clickhouse-server", "cockroach", "consul", "couchdb",
    "cp-kafka", "cp-zookeeper", "docker-socket-proxy", "elasticsearch", "envoy", "etcd", "fluent-bit",
    "fluentd", "haproxy", "httpd", "influxdb", "kafka", "kibana", "logstash", "mailhog", "mailpit", "mariadb",
    "memcached", "minio", "mongo", "mongodb", "mysql", "nats", "neo4j", "nginx", "nginx-*", "ntfy",
    "opensearch", "pgadmin4", "portainer*", "postgis", "postgres", "postgresql", "rabbitmq", "redis",
    "redis-stack*", "registry", "timescaledb", "traefik", "valkey", "vault", "watchtower", "zookeeper", NULL,
};
/* clang-format on */

static bool matches(const char *const *patterns, const char *name) {
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool says_fuzz(const char *text) {
    return strcasestr(text, "fuzz") != NULL;
}

static bool mentions_fuzzing(const Node *node) {
    NODE_FOREACH (entry, node)
        if ((entry->key && says_fuzz(entry->key->text)) || mentions_fuzzing(entry->value))
            return true;
    return node && says_fuzz(node->text);
}

/* A project's name is in the paths and the images of all its services, so those prove nothing. */
static bool looks_like_fuzzer(const Service *service) {
    const Node *node = service->node;
    return says_fuzz(service->key->text) || mentions_fuzzing(node_get(node, "command")) ||
           mentions_fuzzing(node_get(node, "entrypoint")) ||
           mentions_fuzzing(node_get(node_get(node, "build"), "args")) ||
           node_get(node_get(node, "environment"), "FUZZ");
}

Role service_role(const Service *service) {
    const Node *node = service->node, *ports = node_get(node, "ports");
    const char *name = service->key->text, *image = node_get_text(node, "image") ?: "";
    AUTO_FREE char *software = xstrndup(path_basename(image), strcspn(path_basename(image), ":@"));
    const bool pulled = !node_is_given(node_get(node, "build")) && !says_fuzz(image);

    if ((matches(monitoring, name) && !says_fuzz(name)) ||
        (matches(monitoring, software) && !says_fuzz(software)) || (pulled && matches(stock, software)) ||
        node_get(node, "provider"))
        return ROLE_INFRASTRUCTURE;
    return ports && ports->count > 0 && !looks_like_fuzzer(service) ? ROLE_SERVER : ROLE_FUZZER;
}
