#include "writeup/markdown.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "differential/answers.h"
#include "event/bug-variants.h"
#include "process/secrets.h"
#include "signature/brief.h"

#define INVISIBLE "\u200b"

/* Together these stay below GitHub's 65,536 characters for an issue. */
enum {
    TITLE_SIZE_MAX = 240,
    INLINE_INPUT_MAX = 6144,
    LINE_SIZE_MAX = 12000,
    BLOCK_SIZE_MAX = 12000,
    SMALL_BLOCK_SIZE_MAX = 6000,
};

/* Whether a tracker could take what follows the character at for a name, a number or an address. */
static bool starts_reference(const char *start, const char *at) {
    const bool word_follows = isalnum((unsigned char) at[1]) || at[1] == '"' || at[1] == '_';

    if (strchr("@#!&%~$", *at))
        return word_follows;
    if (*at == ':')
        return at[1] == '/';
    if (*at == '-')
        return at - start >= 2 && isupper((unsigned char) at[-1]) && isdigit((unsigned char) at[1]);
    return *at == '.' && at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0;
}

char *markdown_title(const char *text) {
    AUTO_FREE char *safe = text_printable(text);

    /* It is shortened first, so that no reference loses what defuses it. */
    for (size_t limit = TITLE_SIZE_MAX;; limit -= limit / 20) {
        AUTO_FREE char *brief = text_shorten(safe, limit);
        CLEANUP(buffer_done) Buffer title = { 0 };
        for (const char *at = brief; *at; at++)
            buffer_printf(&title, "%c%s", *at, starts_reference(brief, at) ? INVISIBLE : "");
        if (title.size <= TITLE_SIZE_MAX)
            return buffer_take(&title);
    }
}

void markdown_add_code(Buffer *page, const char *text) {
    AUTO_FREE char *safe = text_printable(text);
    CLEANUP(buffer_done) Buffer fence = { 0 };

    do
        buffer_puts(&fence, "`");
    while (strstr(safe, fence.data));
    const char *gap = fence.size > 1 || safe[0] == '\0' ? " " : "";
    buffer_printf(page, "%s%s%s%s%s", fence.data, gap, safe, gap, fence.data);
}

/* An indented block, since no text inside it can end it, as it could a fenced one. One that is too long loses
 * its start: a report ends with the failure. */
static void add_block(Buffer *page, const char *heading, const char *text, size_t limit) {
    CLEANUP(buffer_done) Buffer block = { 0 };
    AUTO_FREE char *copy = text ? text_replace(text, "\t", " ") : NULL;

    if (!copy || copy[0] == '\0')
        return;
    for (char *rest = copy; rest && *rest;) {
        AUTO_FREE char *line = text_printable(strsep(&rest, "\n"));
        buffer_printf(&block, "    %s\n", line);
    }
    const char *cut = block.size > limit ? strchr(block.data + block.size - limit, '\n') : NULL;
    buffer_printf(page, "\n%s\n\n%s%s", heading, cut ? "    [...]" : "", cut ?: block.data);
}

void markdown_add_block(Buffer *page, const char *heading, const char *text) {
    add_block(page, heading, text, SMALL_BLOCK_SIZE_MAX);
}

static void add_fact(Buffer *page, const char *name, const char *value) {
    if (!value || value[0] == '\0')
        return;
    buffer_printf(page, "- %s: ", name);
    markdown_add_code(page, value);
    buffer_puts(page, "\n");
}

/* The commits stay outside code, so that the tracker links them. */
void markdown_add_bisection(Buffer *page, Bisection bisection) {
    AUTO_FREE char *range = writeup_range(bisection), *subject = NULL;
    AUTO_FREE char *submodule = writeup_submodule(bisection, &subject);
    const char *const parts[][2] = {
        { " ", bisection.is_exact ? bisection.subject : NULL },
        { ", and within it ", submodule },
        { " ", subject },
        { ". That is as near as bisection gets: ", bisection.note },
    };

    buffer_puts(page, range);
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (parts[i][1]) {
            buffer_puts(page, parts[i][0]);
            markdown_add_code(page, parts[i][1]);
        }
}

static void add_turn(Buffer *page, const char *name, Bisection bisection) {
    if (!bisection.after)
        return;
    buffer_printf(page, "- %s: ", name);
    markdown_add_bisection(page, bisection);
    buffer_puts(page, "\n");
}

/* Compose fills these from the environment, so they may be secrets. */
static char *public_build_args(const Example *example) {
    AUTO_JSON json_t *arguments = json_loads(example->build_args ?: "{}", 0, NULL);
    CLEANUP(strv_done) Strv shown = { 0 };
    const char *name;
    json_t *value;

    json_object_foreach (arguments, name, value) {
        AUTO_FREE char *assignment = xasprintf("%s=%s", name, json_string_value(value) ?: "");
        strv_add(&shown, variable_is_public(assignment) ? assignment : name);
    }
    return text_shell_line(&shown);
}

static void add_facts(Buffer *page, const Writeup *writeup) {
    const Bug *bug = writeup->bug;
    const Example *example = writeup->example;
    const char *revision = bug_found_revision(bug);
    AUTO_FREE char *build_args = public_build_args(example);

    buffer_printf(page, "- Severity: %s\n", severity_names[bug->severity]);
    add_fact(page, "Target", example->target);
    add_fact(page, "Variant", example->variant);
    if (revision)
        buffer_printf(page, "- Found at: %.*s%s\n", (int) strcspn(revision, "-"), revision,
                      endswith(revision, "-dirty") ? ", with changes that were not committed" : "");
    else
        add_fact(page, "Build", example->digest);
    add_turn(page, "Came with", bisection_of(bug, TURN_ARRIVAL));
    add_turn(page, "Came back with", bisection_of(bug, TURN_REGRESSION));
    add_turn(page, "Fixed by", bisection_of(bug, TURN_FIX));
    add_fact(page, "Build arguments", build_args);
    add_fact(page, "Modules", example->modules);
    buffer_printf(page, "- First seen: %s; %" PRId64 " hit%s\n", time_format(bug->first_seen).text, bug->hits,
                  bug->hits == 1 ? "" : "s");
    buffer_printf(page, "- Input: %" PRId64 " byte%s%s; it failed in %" PRId64 " of %" PRId64 " replays\n",
                  example->size, example->size == 1 ? "" : "s", example->minimised ? ", minimised" : "",
                  example->reproduced, example->runs);
}

static void add_reproduction(Buffer *page, const Writeup *writeup, const char *command, bool has_bundle) {
    AUTO_FREE char *build = writeup_clone_and_build(writeup),
                   *input = writeup_input(writeup, INLINE_INPUT_MAX);
    CLEANUP(strv_done) Strv steps = { 0 };

    if (input)
        strv_addf(&steps, "%s >input", input);
    if (command)
        strv_add(&steps, command);
    AUTO_FREE char *line = strv_join(&steps, " && ");
    markdown_add_block(page, "## To build", build);
    add_block(page, "## To reproduce", line, LINE_SIZE_MAX);
    if (!input && has_bundle)
        buffer_puts(page,
                    "\nThe input is too long to stand here. It is the file `input` that comes with this.\n");
    else if (!input)
        buffer_printf(page,
                      "\nThe input is too long to stand here. `fuzzctl bug export %" PRId64
                      " DIRECTORY` gives it, on the host that found it.\n",
                      writeup->bug->id);
}

void markdown_add_writeup(Buffer *page, const Writeup *writeup, const char *command, bool has_bundle) {
    const Example *example = writeup->example;
    AUTO_FREE char *brief = strv_join(&writeup->brief, "\n");
    AUTO_FREE char *variants = bug_variants_describe(writeup->bug->variants);
    AUTO_FREE char *answers = answers_format(example->answers), *report = answers_strip(example->report);

    add_facts(page, writeup);
    markdown_add_block(page, "## Failure", example->results ? NULL : brief);
    markdown_add_block(page, "## Each module, asked alone", answers);
    markdown_add_block(page, "## Results", example->results);
    add_reproduction(page, writeup, command, has_bundle);
    markdown_add_block(page, "## Variants", variants);
    if (report[0] == '\0')
        return;
    str_replace(&report, report_without_engine(report));
    add_block(page, "<details><summary>The report</summary>", report, BLOCK_SIZE_MAX);
    buffer_puts(page, "\n</details>\n");
}
