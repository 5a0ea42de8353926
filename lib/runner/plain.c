#include "runner/plain.h"

#include <inttypes.h>

#include "base/text.h"
#include "differential/dialect.h"
#include "process/sanitizers.h"

static void add_word(Buffer *line, const char *word) {
    AUTO_FREE char *quoted = text_shell_quote(word);
    buffer_printf(line, "%s%s", line->size > 0 ? " " : "", quoted);
}

static bool is_public(const Run *run, const char *name) {
    return streq(name, dialect_get(config_dialect(run->config, run->target_name), DIALECT_VARIABLE)) ||
           startswith(name, "FUZZ") || startswith(name, "LIBFUZZ_") || sanitizers_use(name);
}

/* The target's own, and the sanitizers' as the replay would have them. */
static Strv variables_of(const Run *run) {
    Strv env = { 0 };

    env_merge(&env, &run->target->settings.env);
    STRV_FOREACH (assignment, &run->setup.env) {
        AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
        if (sanitizers_use(name))
            env_put(&env, assignment);
    }
    return env;
}

/* Those that are not public are passed on from the reader's own environment. */
static void add_variables(Buffer *line, const Run *run, bool container) {
    CLEANUP(strv_done) Strv env = variables_of(run);

    STRV_FOREACH (assignment, &env) {
        AUTO_FREE char *name = xstrndup(assignment, strcspn(assignment, "="));
        if (container)
            add_word(line, "-e");
        if (container || is_public(run, name))
            add_word(line, is_public(run, name) ? assignment : name);
    }
}

static void add_arguments(Buffer *line, const EngineSetup *setup, const Strv *command, const char *input) {
    for (size_t i = 1; i < command->count; i++)
        if (streq(command->items[i], "-timeout=0"))
            buffer_printf(line, " -timeout=%" PRId64, setup->timeout / SECOND);
        else
            add_word(line, streq(command->items[i], setup->inputs.items[0]) ? input : command->items[i]);
}

char *plain_native_command(const Run *run) {
    const EngineSetup *setup = &run->setup;
    Buffer line = { 0 };

    buffer_puts(&line, "env");
    add_variables(&line, run, false);
    if (setup->by_hand)
        buffer_printf(&line, " %s", setup->by_hand);
    else {
        add_word(&line, setup->command.items[0]);
        add_arguments(&line, setup, &setup->command, "input");
    }
    return buffer_take(&line);
}

char *plain_container_command(const Run *run) {
    const EngineSetup *setup = &run->setup;
    const Container *container = &run->target->container;
    const Strv *command = setup->direct.count > 0 ? &setup->direct : &setup->command;
    Buffer line = { 0 };

    buffer_printf(&line, "docker run --rm --network none -v \"$PWD/input:%s:ro\"", setup->inputs.items[0]);
    for (const Mount *mount = container->mounts; mount < container->mounts + container->mount_count; mount++)
        if (mount->source && setup->direct.count == 0) {
            AUTO_FREE char *option =
                xasprintf("--volume=%s:%s%s", mount->source, mount->target, mount->read_only ? ":ro" : "");
            add_word(&line, option);
        }
    add_variables(&line, run, true);
    add_word(&line, "--entrypoint");
    add_word(&line, command->items[0]);
    add_word(&line, container->image);
    add_arguments(&line, setup, command, setup->inputs.items[0]);
    return buffer_take(&line);
}
