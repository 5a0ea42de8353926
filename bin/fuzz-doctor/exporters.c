#include "exporters.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/text.h"

/* Debian's build has this name, and a default directory. */
#define DEBIAN_NAME "prometheus-node-exporter"
#define DEBIAN_DIRECTORY "/var/lib/prometheus/node-exporter"

DEFINE_CLEANUP(CURL *, curl_easy_cleanup)

static void flag_values(const Strv *argv, const char *flag, Strv *values) {
    for (size_t i = 1; i < argv->count; i++) {
        const char *rest = startswith(argv->items[i], flag);
        if (rest && rest[0] == '=')
            strv_add(values, rest + 1);
        else if (rest && rest[0] == '\0' && i + 1 < argv->count)
            strv_add(values, argv->items[i + 1]);
    }
}

/* NULL unless a listener at HOST:PORT answers on loopback. No name is looked up. */
static char *loopback_url(const char *address) {
    const char *colon = strrchr(address, ':');
    struct in_addr parsed;
    int64_t port;

    if (!colon || parse_integer(colon + 1, 1, UINT16_MAX, &port) < 0)
        return NULL;
    AUTO_FREE char *host = xstrndup(address, (size_t) (colon - address));
    if (streq(host, "") || streq(host, "0.0.0.0") || streq(host, "[::]") || streq(host, "localhost"))
        str_replace(&host, xstrdup("127.0.0.1"));
    if (!streq(host, "[::1]") &&
        (inet_pton(AF_INET, host, &parsed) != 1 || ntohl(parsed.s_addr) >> 24 != 127))
        return NULL;
    return xasprintf("http://%s:%" PRId64 "/", host, port);
}

/* Unlike ns/net, this file is open to all, and it too has an inode for each network namespace. */
static bool shares_our_network(pid_t pid) {
    AUTO_FREE char *path = xasprintf("/proc/%d/net/dev", pid);
    struct stat ours, its;
    return stat("/proc/self/net/dev", &ours) == 0 && stat(path, &its) == 0 && ours.st_ino == its.st_ino;
}

static char *find_url(pid_t pid, const Strv *argv) {
    CLEANUP(strv_done) Strv addresses = { 0 }, paths = { 0 };

    if (!shares_our_network(pid) || strv_contains(argv, "--web.systemd-socket"))
        return NULL;
    flag_values(argv, "--web.listen-address", &addresses);
    flag_values(argv, "--web.telemetry-path", &paths);
    if (addresses.count == 0)
        strv_add(&addresses, ":9100");
    const char *path = paths.count > 0 ? paths.items[0] : "/metrics";
    STRV_FOREACH (address, &addresses) {
        AUTO_FREE char *base = loopback_url(address);
        if (base)
            return xasprintf("%s%s", base, path + strspn(path, "/"));
    }
    return NULL;
}

static void add_if_exporter(ExporterList *list, pid_t pid) {
    AUTO_FREE char *path = xasprintf("/proc/%d/cmdline", pid);
    CLEANUP(buffer_done) Buffer line = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };

    if (file_read(path, MIB, &line) < 0 || line.size == 0)
        return;
    const char *name = path_basename(line.data);
    if (!streq(name, "node_exporter") && !streq(name, "node-exporter") && !streq(name, DEBIAN_NAME))
        return;
    for (const char *word = line.data; word < line.data + line.size; word += strlen(word) + 1)
        strv_add(&argv, word);

    Exporter exporter = {
        .pid = pid,
        .collects = strv_contains(&argv, "--collector.textfile") ||
                    (!strv_contains(&argv, "--no-collector.textfile") &&
                     !strv_contains(&argv, "--collector.disable-defaults")),
        .url = find_url(pid, &argv),
    };
    flag_values(&argv, "--collector.textfile.directory", &exporter.directories);
    if (exporter.directories.count == 0 && streq(name, DEBIAN_NAME))
        strv_add(&exporter.directories, DEBIAN_DIRECTORY);
    list->items = xreallocarray(list->items, list->count + 1, sizeof exporter);
    list->items[list->count++] = exporter;
}

ExporterList exporters_find(void) {
    CLEANUP(closedirp) DIR *proc = opendir("/proc");
    ExporterList list = { 0 };
    int64_t pid;

    for (const struct dirent *entry; proc && (entry = readdir(proc));)
        if (parse_integer(entry->d_name, 1, INT32_MAX, &pid) == 0)
            add_if_exporter(&list, (pid_t) pid);
    return list;
}

void exporter_list_done(ExporterList *list) {
    for (size_t i = 0; i < list->count; i++) {
        strv_done(&list->items[i].directories);
        free(list->items[i].url);
    }
    free(list->items);
}

bool exporter_reads(const Exporter *exporter, const char *directory) {
    struct stat ours, its;
    const bool exists = stat(directory, &ours) == 0;

    STRV_FOREACH (pattern, &exporter->directories) {
        AUTO_FREE char *seen =
            xasprintf("/proc/%d/%s/%s", exporter->pid, pattern[0] == '/' ? "root" : "cwd", pattern);
        AUTO_FREE char *named = path_join("/", pattern);
        /* Only root may look through another user's process. Others go by the name. */
        const bool found = exists && (stat(seen, &its) == 0 || (errno == EACCES && stat(named, &its) == 0));
        if (found ? its.st_dev == ours.st_dev && its.st_ino == ours.st_ino
                  : pattern[0] != '\0' && fnmatch(named, directory, FNM_PATHNAME) == 0)
            return true;
    }
    return false;
}

static size_t collect(const char *data, size_t size, size_t count, void *context) {
    Buffer *out = context;
    buffer_append(out, data, size * count);
    return out->size > (size_t) (64 * MIB) ? 0 : size * count;
}

int exporter_scrape(const Exporter *exporter, Buffer *out, Error *error) {
    CLEANUP(curl_easy_cleanupp) CURL *curl = must_have(curl_easy_init());
    AUTO_FREE char *url = xasprintf("%s?collect%%5B%%5D=textfile", exporter->url);

    (void) curl_easy_setopt(curl, CURLOPT_URL, url);
    (void) curl_easy_setopt(curl, CURLOPT_PROXY, "");
    (void) curl_easy_setopt(curl, CURLOPT_TIMEOUT, 30L);
    (void) curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    (void) curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    (void) curl_easy_setopt(curl, CURLOPT_WRITEDATA, out);
    const CURLcode code = curl_easy_perform(curl);
    return code == CURLE_OK ? 0 : error_set(error, -EIO, "%s", curl_easy_strerror(code));
}
