#include "runner/plain.h"

#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "differential/dialect.h"
#include "process/sanitizers.h"
#include "process/secrets.h"
#include "target/runners.h"
#include "target/sanitizers.h"

#define SHELL_NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

typedef struct PlainLine {
    Buffer text;
    const Run *run;
    const char *directory; /* where the words that follow will run, or NULL for the reader's own */
} PlainLine;

static void add_raw(PlainLine *line, const char *text) {
    buffer_printf(&line->text, "%s%s", line->text.size > 0 ? " " : "", text);
}

static bool is_in_clone(const PlainLine *line, const char *path) {
    return line->run->clone && path[0] == '/' && path_below(path, line->run->clone);
}

/* The reader stands at the top of a clone of their own, so a path in ours is given from there. */
static void add_word(PlainLine *line, const char *word) {
    const char *clone = line->run->clone, *directory = line->directory ?: clone;

    if (is_in_clone(line, word) && is_in_clone(line, directory) && path_below(word, directory)) {
        AUTO_FREE char *relative = xasprintf("./%s", path_below(word, directory));
        AUTO_FREE char *quoted = text_shell_quote(relative);
        add_raw(line, quoted);
        return;
    }
    AUTO_FREE char *quoted = shell_word(word, clone, "\"$PWD\"");
    add_raw(line, quoted);
}

/* Returns how the words that follow name the input. */
static const char *enter(PlainLine *line, const char *directory) {
    add_raw(line, "env");
    if (streq_or_null(directory, line->run->clone))
        return "input";
    add_raw(line, "-C");
    add_word(line, directory);
    line->directory = directory;
    return "\"$PWD/input\"";
}

/* Whether a program with those sanitizers reads a variable that a replay sets for any. */
static bool is_read(const char *name, unsigned sanitizers) {
    static const struct {
        const char *name;
        Sanitizer reader;
    } variables[] = {
        { "ASAN_OPTIONS", SANITIZER_ADDRESS },
        { "MSAN_OPTIONS", SANITIZER_MEMORY },
        { "TSAN_OPTIONS", SANITIZER_THREAD },
        { "UBSAN_OPTIONS", SANITIZER_UNDEFINED },
    };
    for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
        if (streq(name, variables[i].name) && (sanitizers & variables[i].reader))
            return true;
    return sanitizers_use(name) && (sanitizers & SANITIZER_UNKNOWN);
}

/* The target's own, and the sanitizers' as the replay would have them. */
static Strv variables_of(const Run *run) {
    const Target *target = run->target;
    const char *program = target->replayer.count > 0 ? target->replayer.items[0] : target_program(target);
    const unsigned sanitizers = program ? sanitizers_of_program(program) : SANITIZER_UNKNOWN;
    Strv env = { 0 };

    env_merge(&env, &target->settings.env);
    STRV_FOREACH (assignment, &run->setup.env) {
        AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
        if (is_read(name, sanitizers) || (sanitizers_use(name) && env_get(&env, name)))
            env_put(&env, assignment);
    }
    return env;
}

/* Those that are not public are passed on from the reader's own environment. */
static void add_variables(PlainLine *line, bool container) {
    const Run *run = line->run;
    const char *modules = dialect_get(config_dialect(run->config, run->target_name), DIALECT_VARIABLE);
    CLEANUP(strv_done) Strv env = variables_of(run);

    STRV_FOREACH (assignment, &env) {
        AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
        const bool is_public = streq(name, modules) || variable_is_public(assignment);
        if (container)
            add_word(line, "-e");
        if (container || is_public)
            add_word(line, is_public ? assignment : name);
        else if (name[strspn(name, SHELL_NAME_LETTERS)] == '\0')
            buffer_printf(&line->text, " %s=\"$%s\"", name, name);
    }
}

static void add_arguments(PlainLine *line, const Strv *command, const char *input) {
    const EngineSetup *setup = &line->run->setup;

    for (size_t i = 1; i < command->count; i++)
        if (streq(command->items[i], "-timeout=0"))
            buffer_printf(&line->text, " -timeout=%" PRId64, setup->timeout / SECOND);
        else if (streq(command->items[i], setup->inputs.items[0]))
            add_raw(line, input);
        else
            add_word(line, command->items[i]);
}

static void add_one_run(PlainLine *line, const OneRun *one, const char *input) {
    STRV_FOREACH (word, &one->words)
        if (strstr(word, ONE_RUN_INPUT)) {
            AUTO_FREE char *quoted = shell_word(word, ONE_RUN_INPUT, input);
            add_raw(line, quoted);
        } else
            add_word(line, word);
    if (one->on_stdin)
        add_raw(line, "<input");
}

char *plain_native_command(const Run *run) {
    const EngineSetup *setup = &run->setup;
    const ByHand *by_hand = &setup->by_hand;
    PlainLine line = { .run = run };

    if (by_hand->place) {
        add_raw(&line, "install -D -m 644 input");
        add_word(&line, by_hand->place);
        add_raw(&line, "&&");
    }
    const char *input = enter(&line, by_hand->directory ?: run->target->directory);
    add_variables(&line, false);
    if (by_hand->words.count > 0)
        add_one_run(&line, &(OneRun){ .words = by_hand->words }, input);
    else if (setup->one.words.count > 0)
        add_one_run(&line, &setup->one, input);
    else {
        add_word(&line, setup->command.items[0]);
        add_arguments(&line, &setup->command, input);
    }
    return buffer_take(&line.text);
}

char *plain_container_command(const Run *run) {
    const EngineSetup *setup = &run->setup;
    const Container *container = &run->target->container;
    const Strv *command = setup->direct.count > 0 ? &setup->direct : &setup->command;
    PlainLine line = { .run = run };

    buffer_printf(&line.text, "docker run --rm --network none -v \"$PWD/input:%s:ro\"",
                  setup->inputs.items[0]);
    for (const Mount *mount = container->mounts; mount < container->mounts + container->mount_count; mount++)
        if (mount->source && setup->direct.count == 0) {
            AUTO_FREE char *option =
                xasprintf("--volume=%s:%s%s", mount->source, mount->target, mount->read_only ? ":ro" : "");
            add_word(&line, option);
        }
    add_variables(&line, true);
    /* The other paths are the container's. */
    const Run inside = { .setup = *setup };
    line.run = &inside;
    add_word(&line, "--entrypoint");
    add_word(&line, command->items[0]);
    add_word(&line, container->image);
    add_arguments(&line, command, setup->inputs.items[0]);
    return buffer_take(&line.text);
}
