#include "event/bug-variants.h"

#include "base/buffer.h"
#include "base/text.h"

char *bug_variants_failing(const json_t *variants) {
    CLEANUP(strv_done) Strv names = { 0 };

    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *row = json_array_get(variants, i);
        const char *name = json_get_text(row, "variant");
        if (name && streq(json_get_text(row, "result") ?: "", "fails") && !strv_contains(&names, name))
            strv_add(&names, name);
    }
    return names.count > 0 ? strv_join(&names, ", ") : NULL;
}

static bool has_one_target(const json_t *variants) {
    for (size_t i = 1; i < json_array_size(variants); i++)
        if (!json_equal(json_object_get(json_array_get(variants, 0), "target"),
                        json_object_get(json_array_get(variants, i), "target")))
            return false;
    return true;
}

char *bug_variants_describe(const char *text) {
    if (!text)
        return NULL;

    AUTO_JSON json_t *variants = json_loads(text, 0, NULL);
    const bool names_targets = !has_one_target(variants);
    Buffer lines = { 0 };
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *row = json_array_get(variants, i);
        const char *result = json_get_text(row, "result") ?: "", *title = json_get_text(row, "title");
        buffer_puts(&lines, json_get_text(row, "variant") ?: "");
        if (names_targets)
            buffer_printf(&lines, " of %s", json_get_text(row, "target") ?: "");
        buffer_printf(&lines, " %s%s%s\n", streq(result, "other") ? "stops at another fault" : result,
                      title ? ": " : "", title ?: "");
    }
    return buffer_take(&lines);
}
