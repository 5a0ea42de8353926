#include "compose/canonical.h"

#include "base/input.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/text.h"
#include "compose/interpolate.h"
#include "yaml/scalar.h"

/* Yields the canonical form of node, which is expanded and not null. */
typedef int Canonicaliser(const FileContext *context, const char *key, const Node *node,
                          const Node **ret_node, Error *error);

int compose_check_size(const NodePool *pool, const Node *place, Error *error) {
    if (pool->size > COMPOSE_SIZE_MAX)
        return node_error(place, error, "the project grows beyond %d MiB as it is read; split it",
                          COMPOSE_SIZE_MAX >> 20);
    return 0;
}

int compose_switch(const Node *map, const char *key, bool *value, Error *error) {
    const Node *node = node_get(map, key);
    if (node_is_given(node) && parse_boolean(node->text, value) < 0)
        return node_error(node, error, "%s is neither true nor false; write one of them", key);
    return 0;
}

static int expand_text(const FileContext *context, const Node *node, const Node **ret_node, Error *error) {
    AUTO_FREE char *text = NULL;
    const Variables variables = { context->variables, NULL };
    const int r =
        interpolate(node->text, &variables, node->file, node->line, &text, context->warnings, error);
    if (r < 0)
        return r;
    *ret_node = node_new_text(context->pool, text, node);
    return compose_check_size(context->pool, node, error);
}

int canonical_expand(const FileContext *context, const Node *node, const Node **ret_node, Error *error) {
    if (node && node->tag == TAG_RESET)
        node = node_new(context->pool, NODE_NULL, node);
    if (node && strchr(node->text, '$'))
        return expand_text(context, node, ret_node, error);
    if (!node || node->count == 0) {
        *ret_node = node;
        return 0;
    }

    Node *copy = node_new(context->pool, node->type, node);
    NODE_FOREACH (entry, node) {
        const Node *value;
        const int r = canonical_expand(context, entry->value, &value, error);
        if (r < 0)
            return r;
        if (entry->key || value->tag != TAG_RESET)
            node_append(context->pool, copy, entry->key, value);
    }
    *ret_node = copy;
    return compose_check_size(context->pool, node, error);
}

static void put_text(const FileContext *context, Node *map, const char *key, const char *text) {
    node_set(context->pool, map, node_new_text(context->pool, key, map),
             node_new_text(context->pool, text, map));
}

/* A map that can still be changed: a copy of node, or for the short form, node under short_key. */
static Node *long_form(const FileContext *context, const Node *node, const char *short_key) {
    Node *map = node_new(context->pool, NODE_MAP, node);
    if (node->type == NODE_TEXT)
        put_text(context, map, short_key, node->text);
    if (node->type == NODE_MAP)
        NODE_FOREACH (entry, node)
            node_append(context->pool, map, entry->key, entry->value);
    return map;
}

static void make_absolute(const FileContext *context, Node *map, const char *key) {
    AUTO_FREE char *path = input_path(context->dir, node_get_text(map, key));
    put_text(context, map, key, path);
}

static bool has_text(const Node *map, const char *key) {
    return (node_get_text(map, key) ?: "")[0] != '\0';
}

static int form_list(const FileContext *context, const char *key, const Node *node, const Node **ret_node,
                     Error *error) {
    if (node->type != NODE_TEXT) {
        *ret_node = node;
        return node_expect(node, NODE_LIST, key, error);
    }
    Node *list = node_new(context->pool, NODE_LIST, node);
    node_append(context->pool, list, NULL, node);
    *ret_node = list;
    return 0;
}

static int add_variable(const FileContext *context, const char *key, const Entry *entry, Node *map,
                        Error *error) {
    const Node *item = entry->value;
    if (item->type != NODE_TEXT && (!entry->key || item->type != NODE_NULL))
        return node_error(item, error,
                          "an entry of %s is not one value; write 'NAME: VALUE' or '- NAME=VALUE', "
                          "in quotes if it holds ': ' or brackets",
                          key);

    const char *written = entry->key ? entry->key->text : item->text;
    AUTO_FREE char *name = xstrndup(written, strcspn(written, "="));
    const char *equals = written + strlen(name);
    if (name[0] == '\0' || (entry->key && *equals != '\0'))
        return node_error(item, error,
                          "an entry of %s has no proper name; write 'NAME: VALUE' or '- NAME=VALUE'", key);

    AUTO_FREE char *text = entry->key ? scalar_canonical(item) : xstrdup(equals + (*equals == '='));
    const bool bare = entry->key ? item->type == NODE_NULL : *equals == '\0';
    node_set(context->pool, map, node_new_text(context->pool, name, item),
             bare ? node_new(context->pool, NODE_NULL, item) : node_new_text(context->pool, text, item));
    return 0;
}

static int form_variables(const FileContext *context, const char *key, const Node *node,
                          const Node **ret_node, Error *error) {
    Node *map = node_new(context->pool, NODE_MAP, node);
    int r = node->type == NODE_LIST ? 0 : node_expect(node, NODE_MAP, key, error);
    for (size_t i = 0; r == 0 && i < node->count; i++)
        r = add_variable(context, key, &node->entries[i], map, error);
    *ret_node = map;
    return r;
}

static int form_build(const FileContext *context, const char *key, const Node *node, const Node **ret_node,
                      Error *error) {
    Node *build = long_form(context, node, "context");
    const Node *args = node_get(build, "args");
    int r = node->type == NODE_TEXT ? 0 : node_expect(node, NODE_MAP, key, error);
    if (r == 0 && has_text(build, "context"))
        make_absolute(context, build, "context");
    if (r == 0 && node_is_given(args)) {
        r = form_variables(context, "args", args, &args, error);
        node_set(context->pool, build, node_new_text(context->pool, "args", args), args);
    }
    *ret_node = build;
    return r;
}

static int form_extends(const FileContext *context, const char *key, const Node *node, const Node **ret_node,
                        Error *error) {
    Node *extends = long_form(context, node, "service");
    if (!has_text(extends, "service"))
        return node_error(node, error, "%s names no service; add 'service: NAME'", key);
    if (has_text(extends, "file"))
        make_absolute(context, extends, "file");
    *ret_node = extends;
    return 0;
}

static int form_env_files(const FileContext *context, const char *key, const Node *node,
                          const Node **ret_node, Error *error) {
    Node *list = node_new(context->pool, NODE_LIST, node);
    const int r = form_list(context, key, node, &node, error);
    if (r < 0)
        return r;

    NODE_FOREACH (entry, node) {
        Node *file = long_form(context, entry->value, "path");
        if (!has_text(file, "path"))
            return node_error(file, error, "an item of %s names no file; write '- FILE' or '- path: FILE'",
                              key);
        make_absolute(context, file, "path");
        node_append(context->pool, list, NULL, file);
    }
    *ret_node = list;
    return 0;
}

/* [SOURCE:]TARGET[:OPTION,...] */
static int read_short_volume(const FileContext *context, const char *text, Node *volume, Error *error) {
    AUTO_FREE char *copy = xstrdup(text);
    char *rest = copy;
    const char *source = strchr(rest, ':') ? strsep(&rest, ":") : NULL;
    put_text(context, volume, "target", strsep(&rest, ":"));

    if ((source && source[0] == '\0') || (rest && strchr(rest, ':')))
        return node_error(volume, error,
                          "cannot read the volume '%s'; write it like ./data:/data or ./data:/data:ro", text);
    put_text(context, volume, "type", source && strchr("./~", source[0]) ? "bind" : "volume");
    if (source)
        put_text(context, volume, "source", source);
    while (rest) {
        const char *option = strsep(&rest, ",");
        if (streq(option, "ro"))
            put_text(context, volume, "read_only", "true");
        if (strcasecmp(option, "z") == 0) {
            Node *bind = node_new(context->pool, NODE_MAP, volume);
            put_text(context, bind, "selinux", option);
            node_set(context->pool, volume, node_new_text(context->pool, "bind", volume), bind);
        }
    }
    return 0;
}

static int add_volume(const FileContext *context, const Node *item, Node *volumes, Error *error) {
    Node *volume = long_form(context, item, "target");
    const int r = item->type == NODE_TEXT ? read_short_volume(context, item->text, volume, error) : 0;
    if (r < 0)
        return r;

    const char *target = node_get_text(volume, "target");
    if (!target || target[0] != '/')
        return node_error(item, error,
                          "this volume has no absolute path in the container; write it like ./data:/data");
    if (!has_text(volume, "type"))
        return node_error(item, error, "this volume has no type; add 'type: bind', volume or tmpfs");
    if (streq(node_get_text(volume, "type"), "bind")) {
        if (!has_text(volume, "source"))
            return node_error(item, error, "this bind has no source; add 'source: PATH'");
        make_absolute(context, volume, "source");
    }

    AUTO_FREE char *clean = path_join("/", target);
    node_set(context->pool, volumes, node_new_text(context->pool, clean, item), volume);
    return 0;
}

static int form_volumes(const FileContext *context, const char *key, const Node *node, const Node **ret_node,
                        Error *error) {
    Node *volumes = node_new(context->pool, NODE_MAP, node);
    int r = node_expect(node, NODE_LIST, key, error);
    for (size_t i = 0; r == 0 && i < node->count; i++)
        r = add_volume(context, node->entries[i].value, volumes, error);
    *ret_node = volumes;
    return r;
}

static int form_hosts(const FileContext *context, const char *key, const Node *node, const Node **ret_node,
                      Error *error) {
    Node *list = node_new(context->pool, NODE_LIST, node);
    if (node->type == NODE_TEXT)
        return node_expect(node, NODE_LIST, key, error);

    NODE_FOREACH (entry, node) {
        CLEANUP(strv_done) Strv texts = { 0 };
        const int r = node_texts(entry->value, key, &texts, error);
        if (r < 0)
            return r;
        STRV_FOREACH (text, &texts) {
            AUTO_FREE char *host = entry->key ? xasprintf("%s:%s", entry->key->text, text) : xstrdup(text);
            /* Docker before 25 knows only the colon. */
            char *equals = strchr(host, '=');
            if (equals)
                *equals = ':';
            node_append(context->pool, list, NULL, node_new_text(context->pool, host, entry->value));
        }
    }
    *ret_node = list;
    return 0;
}

int canonical_value(const FileContext *context, const Entry *entry, const Node **ret_value, Error *error) {
    static const struct {
        const char *key;
        Canonicaliser *form;
    } forms[] = {
        { "build", form_build },
        { "dns", form_list },
        { "dns_search", form_list },
        { "env_file", form_env_files },
        { "environment", form_variables },
        { "extends", form_extends },
        { "extra_hosts", form_hosts },
        { "sysctls", form_variables },
        { "tmpfs", form_list },
        { "volumes", form_volumes },
    };

    const Node *value;
    int r = canonical_expand(context, entry->value, &value, error);
    for (size_t i = 0; r == 0 && i < ARRAY_SIZE(forms); i++)
        if (node_is_given(value) && streq(forms[i].key, entry->key->text))
            r = forms[i].form(context, forms[i].key, value, &value, error);
    if (r == 0)
        *ret_value = value;
    return r;
}
