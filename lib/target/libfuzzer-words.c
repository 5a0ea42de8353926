#include "target/libfuzzer-words.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"

/* As -max_len=8, and unlike Java's -Dname=value or -XX:Name=value. */
static bool is_flag(const char *word) {
    const size_t size = word[0] == '-' ? strspn(word + 1, "abcdefghijklmnopqrstuvwxyz_") : 0;
    return size > 0 && word[1 + size] == '=';
}

/* The options of Python, Java, env, qemu and the like whose value may be a directory. */
static bool takes_directory(const char *word) {
    static const char *const options[] = { "-m",          "-cp",           "-classpath", "--class-path",
                                           "-p",          "--module-path", "-C",         "--chdir",
                                           "--directory", "--project",     "-I",         "-L" };
    return name_lookup(options, ARRAY_SIZE(options), word) >= 0;
}

/* These run a directory too. */
static bool is_interpreter(const char *word) {
    const char *version = startswith(path_basename(word), "python");
    return (version && version[strspn(version, "0123456789.")] == '\0') || streq(path_basename(word), "node");
}

/* cargo [+TOOLCHAIN] fuzz run */
bool libfuzzer_is_behind_cargo(const Strv *command) {
    bool in_cargo = false;
    for (size_t i = 0; i + 1 < command->count; i++) {
        const char *name = path_basename(command->items[i]);
        in_cargo |= streq(name, "cargo") || streq(name, "cargo-fuzz");
        if (in_cargo && endswith(name, "fuzz") && streq(command->items[i + 1], "run"))
            return true;
    }
    return false;
}

WordRole libfuzzer_word_role(const Strv *command, size_t index) {
    const char *word = command->items[index];
    bool is_cargos = libfuzzer_is_behind_cargo(command), follows_flag = false;

    if (index == 0 || word[0] == '-' || word[0] == '\0' || takes_directory(command->items[index - 1]) ||
        is_interpreter(command->items[index - 1]))
        return WORD_OTHER;
    for (size_t i = 1; i < index; i++) {
        if (streq(command->items[i], LIBFUZZER_IGNORE_REST))
            return WORD_OTHER;
        is_cargos &= !streq(command->items[i], "--");
        follows_flag |= is_flag(command->items[i]);
    }
    if (is_cargos)
        return WORD_OTHER;
    /* The word after an option may be its value. */
    const char *before = command->items[index - 1];
    const bool may_be_value = before[0] == '-' && !streq(before, "--") && !strchr(before, '=');
    return follows_flag && !may_be_value ? WORD_PATH : WORD_UNKNOWN;
}

bool libfuzzer_word_is_corpus(const Strv *command, size_t index, const char *directory) {
    AUTO_FREE char *path = directory ? path_join(directory, command->items[index]) : NULL;
    struct stat st;
    return path && libfuzzer_word_role(command, index) != WORD_OTHER && stat(path, &st) == 0 &&
           S_ISDIR(st.st_mode);
}

char *libfuzzer_own_corpus(const Strv *command, const char *directory) {
    for (size_t i = 1; i < command->count; i++)
        if (libfuzzer_word_is_corpus(command, i, directory))
            return path_join(directory, command->items[i]);
    return NULL;
}
