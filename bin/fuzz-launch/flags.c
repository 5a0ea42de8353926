#include "flags.h"

#include <ctype.h>
#include <elf.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "docker/script.h"
#include "target/runners.h"

static bool is_binary(const char *program) {
    AUTO_CLOSE int fd = program ? open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    char magic[SELFMAG];
    return fd >= 0 && read(fd, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

static const Strv *engine_words(const Target *target) {
    return engine_traits(target->engine)->takes_engine_args ? &target->engine_args : &target->command;
}

/* A flag whose name begins with that of ours refines it, and so counts too. */
static bool is_given(const Target *target, const char *flag) {
    STRV_FOREACH (word, engine_words(target))
        if (strncmp(word, flag, strcspn(flag, "=")) == 0)
            return true;
    return false;
}

unsigned flags_free_levers(const Target *target) {
    const EngineFlag *flags = engine_of(target)->lever_flags;
    unsigned levers = 0;

    for (Lever lever = 0; lever < LEVER_COUNT; lever++)
        if (flags[lever].flag && !is_given(target, flags[lever].flag))
            levers |= LEVER_BIT(lever);
    return levers != 0 && is_binary(target_program(target)) ? levers : 0;
}

static void add_flag(Target *target, const char *flag, const char *value) {
    CLEANUP(strv_done) Strv word = { 0 };

    strv_addf(&word, "%s%s", flag, value);
    if (engine_traits(target->engine)->takes_engine_args)
        strv_extend(&target->engine_args, &word);
    else
        target_insert_flags(target, &word);
}

void flags_pull_levers(Target *target, unsigned levers, const char *dictionary) {
    const EngineFlag *flags = engine_of(target)->lever_flags;

    for (Lever lever = 0; lever < LEVER_COUNT; lever++)
        if ((levers & LEVER_BIT(lever)) && flags[lever].flag)
            add_flag(target, flags[lever].flag, lever == LEVER_DICTIONARY ? dictionary : flags[lever].value);
}

void flags_add_thrift(Target *target) {
    const EngineFlag *thrift = &engine_of(target)->thrift_flag;
    if (thrift->flag && !is_given(target, thrift->flag) && is_binary(target_program(target)))
        add_flag(target, thrift->flag, thrift->value);
}

/* value is what follows a flag. In a container's script it may be a variable. */
static bool is_above_zero(const char *value, const Strv *env) {
    value += strspn(value, "= ");
    AUTO_FREE char *expanded = strchr("$\"", value[0]) ? script_expand_word(value, env) : NULL;
    return strtoll(expanded ?: value, NULL, 10) > 0;
}

/* In a script, the flag stands anywhere within a word. */
static bool sets_limit(const EngineSetup *setup, size_t index, const char *flag) {
    const char *word = setup->command.items[index], *next = setup->command.items[index + 1] ?: "";

    for (const char *at = word; (at = strstr(at, flag)); at++)
        if ((at == word || !isalnum((unsigned char) at[-1])) &&
            is_above_zero(at[strlen(flag)] ? at + strlen(flag) : next, &setup->env))
            return true;
    return false;
}

bool flags_have_limit(const Engine *engine, const EngineSetup *setup) {
    for (size_t i = 0; i < LIMIT_FLAGS_MAX && engine->limit_flags[i]; i++)
        for (size_t word = 0; word < setup->command.count; word++)
            if (sets_limit(setup, word, engine->limit_flags[i]))
                return true;
    return false;
}
