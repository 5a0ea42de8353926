#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "differential/answers.h"
#include "event/bug-variants.h"
#include "export.h"
#include "process/child.h"

/* Outside a block, every mark that Markdown or a tracker could act on is escaped. */
static void add_text(Buffer *page, const char *text) {
    AUTO_FREE char *safe = text_printable(text);
    for (const char *at = safe; *at; at++)
        buffer_printf(page, "%s%c%s", strchr("\\`*_[]<>&#!|~$", *at) ? "\\" : "", *at,
                      *at == '@' ? "&#8203;" : "");
}

/* An indented block, since no text inside it can end it, as it could a fenced one. */
static void add_block(Buffer *page, const char *heading, const char *text) {
    AUTO_FREE char *copy = xstrdup(text);
    if (!text || text[0] == '\0')
        return;

    buffer_printf(page, "\n%s\n\n", heading);
    for (char *tab = copy; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    for (char *rest = copy; rest && *rest;) {
        AUTO_FREE char *line = text_printable(strsep(&rest, "\n"));
        buffer_printf(page, "    %s\n", line);
    }
}

static void add_fact(Buffer *page, const char *name, const char *value) {
    if (!value || streq(value, "{}"))
        return;
    buffer_printf(page, "- %s: ", name);
    add_text(page, value);
    buffer_puts(page, "\n");
}

static char *plain_command(const Call *call, const Example *example) {
    CLEANUP(buffer_done) Buffer out = { 0 }, said = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-exec"));
    cli_config_forward(&call->choice, &argv);
    strv_add(&argv, "--print");
    if (example->variant)
        strv_add_all(&argv, "--variant", example->variant);
    strv_take(&argv, example->campaign_id != ABSENT ? xasprintf("%" PRId64, example->campaign_id)
                                                    : xstrdup(example->target));
    if (child_capture(&argv, 5 * MINUTE, &out, &said) == 0)
        return buffer_take(&out);
    log_warning("the bundle has no command: %.*s", (int) strcspn(buffer_text(&said), "\n"),
                buffer_text(&said));
    return NULL;
}

static void add_main(Buffer *page, const Call *call, const Bug *bug, const Example *example) {
    AUTO_FREE char *command = plain_command(call, example), *variants = bug_variants_describe(bug->variants);
    AUTO_FREE char *answers = answers_format(example->answers), *report = answers_strip(example->report);

    buffer_puts(page, "# ");
    add_text(page, bug->title);
    buffer_puts(page, "\n\n");
    add_fact(page, "Target", example->target);
    add_fact(page, "Variant", example->variant);
    add_fact(page, "Program", example->program);
    add_fact(page, "Build", example->digest);
    add_fact(page, "Build arguments", example->build_args);
    add_fact(page, "Modules", example->modules);
    buffer_printf(page, "- First seen: %s; %" PRId64 " hits\n", time_format(bug->first_seen).text, bug->hits);
    buffer_printf(page,
                  "- Input: `input`, %" PRId64 " bytes%s; it failed in %" PRId64 " of %" PRId64 " replays\n",
                  example->size, example->minimised ? ", minimised" : "", example->reproduced, example->runs);
    add_block(page, "## To reproduce", command);
    add_block(page, "## Variants", variants);
    add_block(page, "## Each module, asked alone", answers);
    add_block(page, "## Results", example->results);
    add_block(page, "## Report", report);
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
    CLEANUP(example_list_done) ExampleList examples = { 0 };
    CLEANUP(buffer_done) Buffer page = { 0 }, others = { 0 };
    const char *directory = call->arguments[2];
    int status = EXIT_SUCCESS;

    if (example_list(call->db, bug->id, &examples) < 0)
        return call_fail(call);
    /* An existing directory must be empty, so that nothing is overwritten. */
    if ((rmdir(directory) < 0 && errno != ENOENT) || mkdir(directory, 0777) < 0)
        return cli_fail(EXIT_FAILURE, "cannot make %s: %m; name a new directory", directory);

    LIST_FOREACH (example, &examples) {
        const bool is_main = example->id == bug->example_id;
        AUTO_FREE char *name = is_main ? xstrdup("input") : xasprintf("input-%" PRId64, example->id);
        AUTO_FREE char *heading = xasprintf("## Another example: `%s`", name);
        AUTO_FREE char *answers = answers_format(example->answers);
        status = status ?: put_input(directory, name, example);
        const char *results = answers ?: example->results;
        if (is_main)
            add_main(&page, call, bug, example);
        else
            add_block(&others, heading, results ?: example->title);
    }
    buffer_puts(&page, buffer_text(&others));
    return status ?: put_file(directory, "README.md", &page);
}
