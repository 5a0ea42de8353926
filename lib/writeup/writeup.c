#include "writeup/writeup.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <resolv.h>

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "build/recipe.h"
#include "config/options.h"
#include "engine/engine.h"
#include "process/secrets.h"
#include "signature/signature.h"
#include "target/runners.h"

enum {
    /* A longer input is given in Base64. */
    PRINTF_SIZE_MAX = 128
};

static bool is_secret_assignment(const char *word) {
    const size_t size = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return size > 0 && word[size] == '=' && !variable_is_public(word);
}

/* A word of the build command for the shell, with a variable in the place of what may be a secret. */
static char *build_word(const Strv *command, size_t index, const char *top) {
    const char *word = command->items[index];
    const int name_size = (int) strcspn(word, "=");
    /* What follows the -c or -ec of a shell is a script, even if it starts as an assignment does. */
    const bool is_script = index > 0 && fnmatch("-*([eluvx])c", command->items[index - 1], FNM_EXTMATCH) == 0;

    if (!is_script && is_secret_assignment(word))
        return xasprintf("%.*s=\"$%.*s\"", name_size, word, name_size, word);
    if (text_holds_secret(word))
        return xasprintf("\"${WORD_%zu:?is left out, since it may hold a secret}\"", index + 1);
    return shell_word(word, top, "\"$PWD\"");
}

static char *build_line(const Origin *origin, const char *name) {
    CLEANUP(strv_done) Strv recipe = recipe_build(NULL, origin->source), words = { 0 };
    AUTO_FREE char *target_name = xstrdup(name);
    CLEANUP(strv_done) Strv command = recipe_expand(&recipe, &(Target){ .name = target_name }, NULL);
    const char *folder = origin->top ? path_below(origin->folder, origin->top) : origin->folder;

    /* The command that runs a Go input builds too. */
    if (command.count == 0 || recipe_needs_output(origin->source))
        return NULL;
    if (folder[0] != '\0') {
        strv_add_all(&words, "env", "-C");
        strv_take(&words, text_shell_quote(folder));
    } else if (strchr(command.items[0], '='))
        strv_add(&words, "env");
    for (size_t i = 0; i < command.count; i++)
        strv_take(&words, build_word(&command, i, origin->top));
    return strv_join(&words, " ");
}

int writeup_load(const Config *config, Db *db, const Bug *bug, Writeup *writeup) {
    *writeup = (Writeup){ .config = config, .bug = bug };
    const int r = example_list(db, bug->id, &writeup->examples);
    LIST_FOREACH (example, &writeup->examples)
        if (!writeup->example || example->id == bug->example_id)
            writeup->example = example;
    if (r < 0 || !writeup->example)
        return r ?: -ENOENT;

    writeup->origin = origin_of(config, writeup->example->target, writeup->example->variant);
    if (writeup->origin.source)
        writeup->build = build_line(&writeup->origin, writeup->example->target);

    AUTO_FREE char *top = writeup->origin.top ? xasprintf("%s/", writeup->origin.top) : NULL;
    writeup->brief = signature_brief(writeup->example->report);
    for (size_t i = 0; top && i < writeup->brief.count; i++)
        str_replace(&writeup->brief.items[i], text_replace(writeup->brief.items[i], top, ""));
    return 0;
}

void writeup_done(Writeup *writeup) {
    example_list_done(&writeup->examples);
    origin_done(&writeup->origin);
    free(writeup->build);
    strv_done(&writeup->brief);
}

static bool can_clone(const Writeup *writeup) {
    const Origin *origin = &writeup->origin;
    return origin->top && bug_found_revision(writeup->bug) && source_can_build(origin->source);
}

char *writeup_clone_and_build(const Writeup *writeup) {
    if (!can_clone(writeup))
        return NULL;

    AUTO_FREE char *repository = origin_repository(&writeup->origin), *quoted = text_shell_quote(repository);
    AUTO_FREE char *modules = path_join(writeup->origin.top, ".gitmodules");
    const char *revision = bug_found_revision(writeup->bug);
    CLEANUP(strv_done) Strv steps = { 0 };

    strv_addf(&steps, "git clone %s bug-%" PRId64 " && cd bug-%" PRId64, quoted, writeup->bug->id,
              writeup->bug->id);
    strv_addf(&steps, "git checkout --detach %.*s", (int) strspn(revision, "0123456789abcdef"), revision);
    if (input_exists(modules))
        strv_add(&steps, "git submodule update --init --recursive");
    if (writeup->build)
        strv_add(&steps, writeup->build);
    return strv_join(&steps, " &&\n");
}

/* Where the project's build leaves the program, which we run a copy of. */
static void add_built_program(const Writeup *writeup, Strv *argv) {
    CLEANUP(target_list_done) TargetList built = { 0 };
    Error ignored;

    (void) target_list_built(writeup->config, writeup->origin.source, NULL, &built, &ignored);
    LIST_FOREACH (target, &built)
        if (streq(target->name, writeup->example->target) && !target->problem && target_program(target))
            strv_add_all(argv, "--with", target_program(target));
}

int writeup_command(const Writeup *writeup, char **ret_command, Error *error) {
    const Config *config = writeup->config;
    CLEANUP(buffer_done) Buffer out = { 0 }, said = { 0 };
    CLEANUP(strv_done) Strv argv = { 0 };

    strv_take(&argv, process_sibling("fuzz-exec"));
    cli_config_forward_loaded(config, &argv);
    strv_add(&argv, "--print");
    if (can_clone(writeup)) {
        strv_add_all(&argv, "--clone", writeup->origin.top);
        add_built_program(writeup, &argv);
    }
    example_add_selector(writeup->example, &argv);
    if (child_capture(&argv, 5 * MINUTE, &out, &said) != 0 || out.size == 0)
        return error_set(error, -EIO, "%.*s", (int) strcspn(buffer_text(&said), "\n"), buffer_text(&said));
    *ret_command = xstrdup(input_trim(out.data));
    return 0;
}

static char *printf_command(const Buffer *input) {
    Buffer command = { 0 };

    buffer_puts(&command, "printf '");
    for (size_t i = 0; i < input->size; i++) {
        const unsigned char byte = (unsigned char) input->data[i];
        if (byte < ' ' || byte > '~' || strchr("%'\\", byte) || (i == 0 && byte == '-'))
            buffer_printf(&command, "\\%03o", byte);
        else
            buffer_append(&command, &byte, 1);
    }
    buffer_puts(&command, "'");
    return buffer_take(&command);
}

char *writeup_input(const Writeup *writeup, size_t limit) {
    CLEANUP(buffer_done) Buffer input = { 0 };

    if (file_read(writeup->example->input, limit, &input) < 0)
        return NULL;
    if (input.size <= PRINTF_SIZE_MAX)
        return printf_command(&input);

    AUTO_FREE char *encoded = xcalloc(input.size + 2, 2);
    (void) b64_ntop((const unsigned char *) input.data, input.size, encoded, 2 * (input.size + 2));
    return xasprintf("echo %s | base64 -d", encoded);
}

char *writeup_range(Bisection bisection) {
    if (!bisection.after)
        return NULL;
    if (bisection.is_exact)
        return xstrdup(format_revision(bisection.after).text);
    if (!bisection.before)
        return xasprintf("%s, or before", format_revision(bisection.after).text);
    if (streq(bisection.before, bisection.after))
        return xasprintf("a rebuild of %s", format_revision(bisection.after).text);
    return xasprintf("%s..%s", format_revision(bisection.before).text, format_revision(bisection.after).text);
}

char *writeup_submodule(Bisection bisection, char **ret_subject) {
    AUTO_JSON json_t *submodule = json_loads(bisection.submodule ?: "", 0, NULL);
    const Bisection within = { .before = json_get_text(submodule, "before"),
                               .after = json_get_text(submodule, "revision"),
                               .is_exact = json_is_true(json_object_get(submodule, "exact")) };
    AUTO_FREE char *range = writeup_range(within);

    *ret_subject = within.is_exact ? xstrdup(json_get_text(submodule, "subject")) : NULL;
    return range ? xasprintf("%s %s", json_get_text(submodule, "path") ?: "", range) : NULL;
}

char *writeup_repro_command(const Config *config, const Bug *bug) {
    CLEANUP(strv_done) Strv arguments = { 0 };

    strv_add(&arguments, "repro");
    strv_addf(&arguments, "%" PRId64, bug->id);
    return cli_config_command(config, "fuzzctl", &arguments);
}
