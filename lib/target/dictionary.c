#include "target/dictionary.h"

#include "base/text.h"

const char *dictionary_at(const Strv *words, size_t index, EngineKind engine) {
    const char *word = words->items[index], *previous = "";
    const char *option = engine_traits(engine)->dictionary_option;

    if (!option)
        return startswith(word, "-dict=");
    /* What follows "--" is the target's. */
    for (size_t i = 0; i < index && words->items[i]; i++) {
        previous = words->items[i];
        if (streq(previous, "--"))
            return NULL;
    }
    if (streq(previous, option))
        return word;
    return streq(word, option) ? NULL : startswith(word, option);
}

char *dictionary_names(const Target *target) {
    const bool is_in_args = engine_traits(target->engine)->dictionary_option != NULL;
    const Strv *words = is_in_args ? &target->engine_args : &target->command;
    CLEANUP(strv_done) Strv paths = { 0 };

    for (size_t i = 0; i < words->count; i++) {
        const char *path = dictionary_at(words, i, target->engine);
        /* libFuzzer takes only the last. */
        if (path && !is_in_args)
            strv_done(&paths);
        if (path)
            strv_add(&paths, path);
    }
    return paths.count > 0 ? strv_join(&paths, " or ") : NULL;
}
