#include "config/variants.h"

#include <strings.h>

#include "base/target-name.h"

int config_read_variant_name(const char *key, const Node *value, void *field, Error *error) {
    const int r = node_expect(value, NODE_TEXT, key, error);
    if (r < 0)
        return r;
    if (!variant_name_is_valid(value->text))
        return node_error(value, error, "a variant cannot be called '%s'; use " VARIANT_NAME_FORM,
                          value->text);
    str_replace(field, xstrdup(value->text));
    return 0;
}

static int read_engine(const char *key, const Node *value, void *field, Error *error) {
    VariantConfig *variant = field;
    variant->has_engine = true;
    return config_read_engine(key, value, &variant->engine, error);
}

static int read_variant(const Entry *entry, VariantConfig *variant, Error *error) {
    static const Key variant_keys[] = {
        { "command", key_read_command, offsetof(VariantConfig, command) },
        { "engine", read_engine, 0 },
        { "engine-args", key_read_texts, offsetof(VariantConfig, engine_args) },
        { "replayer", key_read_command, offsetof(VariantConfig, replayer) },
        { "env", key_read_env, offsetof(VariantConfig, settings) },
        { 0 },
    };
    *variant = (VariantConfig){
        .origin = node_place(entry->key),
        .settings = settings_empty(),
    };

    int r = config_read_variant_name("a variant's name", entry->key, &variant->name, error);
    if (r == 0 && entry->value->type == NODE_MAP)
        r = keys_read("a variant", entry->value, variant_keys, variant, NULL, error);
    else if (r == 0 && entry->value->type != NODE_NULL)
        r = key_read_command("a variant", entry->value, &variant->command, error);
    if (r == 0 && variant->command.count == 0)
        return node_error(entry->key, error, "the variant '%s' has no command; write it like %s: [program]",
                          variant->name, variant->name);
    return r;
}

int config_read_variants(const char *key, const Node *value, void *field, Error *error) {
    TargetConfig *target = field;

    if (value->type != NODE_MAP || value->count == 0)
        return node_error(value, error,
                          "%s must map names to commands; write it like {address: asan/fuzzer, none: "
                          "plain/fuzzer}",
                          key);
    if (value->count > VARIANTS_MAX)
        return node_error(value, error, "'%s' has %zu variants; keep at most %d", target->name, value->count,
                          VARIANTS_MAX);

    target->variants = xcalloc(value->count, sizeof *target->variants);
    NODE_FOREACH (entry, value) {
        for (size_t i = 0; i < target->variant_count; i++)
            if (strcasecmp(target->variants[i].name, entry->key->text) == 0)
                return node_error(entry->key, error, "the variant '%s' is given twice; rename one",
                                  entry->key->text);
        const int r = read_variant(entry, &target->variants[target->variant_count++], error);
        if (r < 0)
            return r;
    }
    return 0;
}

void config_variants_done(TargetConfig *target) {
    for (size_t i = 0; i < target->variant_count; i++) {
        VariantConfig *variant = &target->variants[i];
        free(variant->origin);
        free(variant->name);
        strv_done(&variant->command);
        strv_done(&variant->engine_args);
        strv_done(&variant->replayer);
        settings_done(&variant->settings);
    }
    free(target->variants);
}
