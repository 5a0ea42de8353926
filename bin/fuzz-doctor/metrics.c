/* Whether our metrics get as far as a scrape. Campaigns run without that, so nothing here is a failure. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "doctor.h"
#include "exporters.h"

static Strv list_our_files(const char *directory) {
    CLEANUP(closedirp) DIR *dir = opendir(directory);
    Strv names = { 0 };

    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        if ((startswith(entry->d_name, "fuzzpipe") || startswith(entry->d_name, "fuzz@")) &&
            endswith(entry->d_name, ".prom"))
            strv_add(&names, entry->d_name);
    strv_sort(&names);
    return names;
}

/* The first of our files that the scrape lacks; node_exporter gives a time for each that it has read. A file
 * that was removed meanwhile does not count. */
static const char *find_unread(const char *directory, const Strv *names, const char *scrape) {
    STRV_FOREACH (name, names) {
        AUTO_FREE char *path = path_join(directory, name);
        AUTO_FREE char *by_path = xasprintf("/%s\"} ", name), *by_name = xasprintf("file=\"%s\"} ", name);
        if (!strstr(scrape, by_path) && !strstr(scrape, by_name) && access(path, F_OK) == 0)
            return name;
    }
    return NULL;
}

static void examine(Doctor *doctor, const Exporter *exporter) {
    const char *directory = doctor->config.textfile;
    CLEANUP(strv_done) Strv names = list_our_files(directory);
    CLEANUP(buffer_done) Buffer scrape = { 0 };
    AUTO_FREE char *cure = xasprintf(
        "let its user enter and read %s and the directories above; its log names the file", directory);
    Error error;

    if (!exporter->url) {
        report(doctor, HEALTH_OK, NULL,
               "node_exporter is told to read %s; it is not on loopback, so was not asked", directory);
        return;
    }
    if (exporter_scrape(exporter, &scrape, &error) < 0) {
        report(doctor, HEALTH_WARNING,
               "if it wants TLS or a password, look for fuzz_ in a scrape of your own",
               "node_exporter is told to read %s, but %s gave no metrics: %s", directory, exporter->url,
               error.message);
        return;
    }
    const char *unread = find_unread(directory, &names, buffer_text(&scrape));
    if (unread)
        report(doctor, HEALTH_WARNING, cure, "a scrape of %s lacks our %s", exporter->url, unread);
    else if (!strstr(buffer_text(&scrape), "\nnode_textfile_scrape_error 0") && names.count == 0)
        report(doctor, HEALTH_WARNING, cure, "node_exporter cannot read %s, or a file in it", directory);
    else if (names.count == 0)
        report(doctor, HEALTH_OK, NULL, "%s reads %s, where we have no file yet", exporter->url, directory);
    else
        report(doctor, HEALTH_OK, NULL, "a scrape of %s has all our files in %s", exporter->url, directory);
}

static void report_other_directory(Doctor *doctor, const Exporter *exporter) {
    const Config *config = &doctor->config;
    AUTO_FREE char *quoted = text_shell_quote(config->textfile);
    AUTO_FREE char *others = strv_join(&exporter->directories, ", ");
    const bool reads_any = exporter->collects && others[0] != '\0';
    AUTO_FREE char *cure =
        xasprintf("start it with --collector.textfile --collector.textfile.directory=%s%s%s", quoted,
                  reads_any ? ", or name its directory as textfile: in " : "", reads_any ? config->path : "");

    report(doctor, HEALTH_WARNING, cure, "node_exporter (process %d) reads %s, and not %s", exporter->pid,
           reads_any ? others : "no directory", config->textfile);
}

void check_exporter(Doctor *doctor) {
    CLEANUP(exporter_list_done) ExporterList list = exporters_find();

    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].collects && exporter_reads(&list.items[i], doctor->config.textfile))
            examine(doctor, &list.items[i]);
    if (doctor->said.count > 0)
        return;
    for (size_t i = 0; i < list.count; i++)
        report_other_directory(doctor, &list.items[i]);
    if (list.count == 0)
        report(doctor, HEALTH_WARNING, "if you want them, install and start prometheus-node-exporter",
               "no node_exporter runs, so nothing publishes the metrics in %s", doctor->config.textfile);
}
