#include "variant.h"

#include "base/target-name.h"
#include "base/text.h"

void commands_done(Commands *commands) {
    LIST_FOREACH (command, commands)
        strv_done(command);
    free(commands->items);
    *commands = (Commands){ 0 };
}

bool commands_equal(const Commands *a, const Commands *b) {
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = strv_equal(&a->items[i], &b->items[i]);
    return equal;
}

/* Replaces words, or if there are none a copy of fallback, by its expansion. */
static void complete_words(Strv *words, const Strv *fallback, const char *target, const char *variant) {
    const Strv *given = words->count > 0 ? words : fallback;
    Strv expanded = { 0 };

    STRV_FOREACH (word, given) {
        AUTO_FREE char *named = target_name_expand(word, target);
        strv_take(&expanded, variant ? variable_expand(named, "VARIANT", variant) : TAKE(named));
    }
    strv_done(words);
    *words = expanded;
}

void round_variant_complete(RoundVariant *variant, const RoundVariant *common, const char *target) {
    const Commands *build = variant->build.count > 0 ? &variant->build : &common->build;

    if (variant->build.count == 0)
        variant->build = (Commands){ xcalloc(build->count + 1, sizeof(Strv)), build->count };
    for (size_t i = 0; i < build->count; i++)
        complete_words(&variant->build.items[i], &build->items[i], target, variant->name);
    variant->engine = variant->engine ?: common->engine;
    complete_words(&variant->fuzzer, &common->fuzzer, target, variant->name);
    complete_words(&variant->replayer, &common->replayer, target, variant->name);
    complete_words(&variant->engine_args, &common->engine_args, target, variant->name);
}

const RoundVariant *round_variant_find(const RoundVariantList *list, const char *name) {
    LIST_FOREACH (variant, list)
        if (streq_or_null(variant->name, name))
            return variant;
    return list->items;
}

void round_variant_done(RoundVariant *variant) {
    free(variant->name);
    commands_done(&variant->build);
    strv_done(&variant->fuzzer);
    strv_done(&variant->replayer);
    strv_done(&variant->engine_args);
    settings_done(&variant->settings);
}

void round_variant_list_done(RoundVariantList *list) {
    LIST_FOREACH (variant, list)
        round_variant_done(variant);
    free(list->items);
    *list = (RoundVariantList){ 0 };
}
