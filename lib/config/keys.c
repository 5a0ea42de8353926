#include "config/keys.h"

#include <strings.h>

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"

/* No message quotes the key: after a slip such as {NAME=VALUE} it holds what may be a secret. */
static int read_variable(const Entry *entry, Settings *settings, Error *error) {
    const Node *value = entry->value;
    if (entry->key && value->type == NODE_NULL)
        return node_error(value, error,
                          "a variable of env has no value; write NAME: VALUE, or '' for an empty one");
    if (entry->key && strchr(entry->key->text, '='))
        return node_error(value, error, "a variable's name holds '='; write NAME: VALUE");
    const int r = node_expect(value, NODE_TEXT, "a variable of env", error);
    if (r < 0)
        return r;

    AUTO_FREE char *assignment =
        entry->key ? xasprintf("%s=%s", entry->key->text, value->text) : xstrdup(value->text);
    if (settings_set(settings, "env", assignment, error) < 0)
        return node_error(value, error, "%s", error->message);
    return 0;
}

static int read_setting(const char *key, const Node *value, Settings *settings, Error *error) {
    int r = 0;
    if (streq(key, "env") && value->type != NODE_TEXT) {
        for (size_t i = 0; r == 0 && i < value->count; i++)
            r = read_variable(&value->entries[i], settings, error);
        return r;
    }
    r = node_expect(value, NODE_TEXT, key, error);
    if (r == 0 && settings_set(settings, key, value->text, error) < 0)
        return node_error(value, error, "%s", error->message);
    return r;
}

int key_read_env(const char *key, const Node *value, void *field, Error *error) {
    return read_setting(key, value, field, error);
}

int keys_read(const char *section, const Node *map, const Key *keys, void *object, Settings *settings,
              Error *error) {
    CLEANUP(strv_done) Strv known = { 0 }, seen = { 0 };
    size_t key_count = 0;

    int r = node_expect(map, NODE_MAP, section, error);
    if (r < 0)
        return r;
    for (; keys[key_count].name; key_count++)
        strv_add(&known, keys[key_count].name);
    if (settings)
        settings_keys(&known);

    NODE_FOREACH (entry, map) {
        size_t i = 0;
        while (i < known.count && strcasecmp(known.items[i], entry->key->text) != 0)
            i++;
        if (i == known.count)
            return node_error(entry->key, error, "unknown key '%s' in %s%s", entry->key->text, section,
                              text_suggest(entry->key->text, &known).text);

        const char *name = known.items[i];
        if (strv_contains(&seen, name))
            return node_error(entry->key, error, "the key '%s' is given twice; keep one", name);
        strv_add(&seen, name);
        if (entry->value->tag != TAG_NONE)
            return node_error(entry->value, error,
                              "!reset and !override are for Compose files; remove the tag");
        if (entry->value->type == NODE_NULL)
            continue;

        r = i < key_count ? keys[i].read(name, entry->value, (char *) object + keys[i].offset, error)
                          : read_setting(name, entry->value, settings, error);
        if (r < 0)
            return r;
    }
    return 0;
}

bool keys_have(const Key *keys, const char *name) {
    while (keys->name && strcasecmp(keys->name, name) != 0)
        keys++;
    return keys->name != NULL;
}

static char *path_from(const Node *place, const char *path) {
    AUTO_FREE char *dir = path_dirname(place->file);
    return input_path(dir, path);
}

int key_read_text(const char *key, const Node *value, void *field, Error *error) {
    const int r = node_expect(value, NODE_TEXT, key, error);
    if (r < 0)
        return r;
    if (value->text[0] == '\0')
        return node_error(value, error, "%s is empty; give it a value, or remove it", key);
    str_replace(field, xstrdup(value->text));
    return 0;
}

int key_read_path(const char *key, const Node *value, void *field, Error *error) {
    const int r = key_read_text(key, value, field, error);
    if (r == 0)
        str_replace(field, path_from(value, value->text));
    return r;
}

int key_read_paths(const char *key, const Node *value, void *field, Error *error) {
    const size_t count = value->type == NODE_LIST ? value->count : 1;
    for (size_t i = 0; i < count; i++) {
        char *path = NULL;
        const int r =
            key_read_path(key, value->type == NODE_LIST ? value->entries[i].value : value, &path, error);
        if (r < 0)
            return r;
        strv_take(field, path);
    }
    return 0;
}

int key_read_texts(const char *key, const Node *value, void *field, Error *error) {
    return node_texts(value, key, field, error);
}

int key_read_number(const char *key, const Node *value, SettingKind kind, int64_t min, const char *form,
                    int64_t *field, Error *error) {
    const Setting setting = { .key = key, .kind = kind, .min = min, .max = INT64_MAX, .form = form };
    const int r = node_expect(value, NODE_TEXT, key, error);
    if (r == 0 && setting_parse(&setting, value->text, field, error) < 0)
        return node_error(value, error, "%s", error->message);
    return r;
}

int key_read_words(const char *key, const Node *value, void *field, Error *error) {
    Strv *command = field;
    const char *rest;

    if (value->type != NODE_TEXT) {
        const int r = node_texts(value, key, command, error);
        if (r < 0)
            return r;
    } else if (words_split(value->text, command, &rest) < 0 || *rest != '\0')
        return node_error(value, error,
                          "no shell reads %s, so it takes no open quote and none of ; & | < > ( ); "
                          "write it like [program, argument]",
                          key);

    if (command->count == 0 || command->items[0][0] == '\0')
        return node_error(value, error, "%s names no program; write it like [program, argument]", key);
    return 0;
}

int key_read_command(const char *key, const Node *value, void *field, Error *error) {
    Strv *command = field;
    const int r = key_read_words(key, value, command, error);
    if (r == 0 && strchr(command->items[0], '/'))
        str_replace(&command->items[0], path_from(value, command->items[0]));
    return r;
}

int key_read_switch(const char *key, const Node *value, void *field, Error *error) {
    return key_read_number(key, value, SETTING_SWITCH, 0, "true or false", field, error);
}
