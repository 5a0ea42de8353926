#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "differential/answers.h"
#include "export.h"
#include "writeup/markdown.h"

static void add_heading(Buffer *page, const char *text) {
    AUTO_FREE char *title = markdown_title(text);

    buffer_puts(page, "# ");
    for (const char *at = title; *at; at++)
        buffer_printf(page, "%s%c", strchr("\\`*_[]<>&#!|~$", *at) ? "\\" : "", *at);
    buffer_puts(page, "\n\n");
}

static int put_file(const char *directory, const char *name, const Buffer *contents) {
    AUTO_FREE char *path = path_join(directory, name);
    const int r = file_replace(path, contents->data, contents->size, 0644);
    return r < 0 ? cli_fail(EXIT_FAILURE, "cannot write %s: %s", path, strerror(-r)) : EXIT_SUCCESS;
}

static int put_input(const char *directory, const char *name, const Example *example) {
    CLEANUP(buffer_done) Buffer contents = { 0 };
    const int r = file_read(example->input, SIZE_MAX, &contents);
    return r < 0 ? cli_fail(EXIT_FAILURE, "cannot read %s: %s", example->input, strerror(-r))
                 : put_file(directory, name, &contents);
}

int export_bundle(const Call *call, const Bug *bug) {
    CLEANUP(writeup_done) Writeup writeup = { 0 };
    CLEANUP(buffer_done) Buffer page = { 0 }, report = { 0 };
    AUTO_FREE char *command = NULL;
    const char *directory = call->arguments[2];
    Error error;

    if (writeup_load(&call->config, call->db, bug, &writeup) < 0)
        return call_fail(call);
    /* An existing directory must be empty, so that nothing is overwritten. */
    if ((rmdir(directory) < 0 && errno != ENOENT) || mkdir(directory, 0777) < 0)
        return cli_fail(EXIT_FAILURE, "cannot make %s: %m; name a new directory", directory);
    if (writeup_command(&writeup, &command, &error) < 0)
        log_warning("the bundle has no command: %s", error.message);

    add_heading(&page, bug->title);
    markdown_add_writeup(&page, &writeup, command, true);
    buffer_puts(&report, writeup.example->report);
    int status = put_input(directory, "input", writeup.example) ?: put_file(directory, "report.txt", &report);
    LIST_FOREACH (example, &writeup.examples) {
        if (example == writeup.example)
            continue;
        AUTO_FREE char *name = xasprintf("input-%" PRId64, example->id);
        AUTO_FREE char *heading = xasprintf("## Another example: `%s`", name);
        AUTO_FREE char *answers = answers_format(example->answers);
        const char *results = answers ?: example->results;
        status = status ?: put_input(directory, name, example);
        markdown_add_block(&page, heading, results ?: example->title);
    }
    return status ?: put_file(directory, "README.md", &page);
}
