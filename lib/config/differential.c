/* The key differential:, of a target or of defaults:. */
#include "base/text.h"
#include "config/entries.h"
#include "differential/dialect.h"

static int read_part(const char *key, const Node *value, void *dialect, Error *error) {
    CLEANUP(strv_done) Strv texts = { 0 };

    /* Only the modules may be a list. */
    int r = streq(key, dialect_keys[DIALECT_MODULES]) ? 0 : node_expect(value, NODE_TEXT, key, error);
    if (r == 0)
        r = node_texts(value, key, &texts, error);
    if (r < 0)
        return r;
    AUTO_FREE char *text = strv_join(&texts, ",");
    return dialect_set(dialect, key, text, error) < 0 ? node_error(value, error, "%s", error->message) : 0;
}

int config_read_dialect(const char *key, const Node *value, void *field, Error *error) {
    Key keys[DIALECT_KEY_COUNT + 1] = { 0 };
    for (DialectKey i = 0; i < DIALECT_KEY_COUNT; i++)
        keys[i] = (Key){ dialect_keys[i], read_part, 0 };
    return keys_read(key, value, keys, field, NULL, error);
}

const Strv *config_dialect(const Config *config, const char *target) {
    const TargetConfig *own = config_target(config, target);
    return own && own->dialect.count > 0 ? &own->dialect : &config->dialect;
}
