#include "compose/resolve.h"

#include "base/text.h"
#include "compose/merge.h"

/* Goes on past errors, and keeps the first. */
typedef struct Resolver {
    Project *project;
    Service service;
    Strv *warnings;
    int result;
    Error *error; /* the caller's until the first error; then &later, whose messages are dropped */
    Error later;
} Resolver;

/* Notes r, whose message was left in resolver->error. Returns whether it is a success. */
static bool succeeded(Resolver *resolver, int r) {
    if (r < 0 && resolver->result == 0) {
        resolver->result = r;
        resolver->error = &resolver->later;
    }
    return r >= 0;
}

static const Node *read_definition(Resolver *resolver, const FileSet *set, const Node *raw) {
    const FileContext context = project_context(resolver->project, set, resolver->warnings);
    if (raw->tag == TAG_RESET || raw->type == NODE_NULL)
        return node_new(context.pool, NODE_NULL, raw);

    Node *definition = node_new(context.pool, NODE_MAP, raw);
    if (!succeeded(resolver, node_expect(raw, NODE_MAP, "a service", resolver->error)))
        return definition;
    NODE_FOREACH (entry, raw) {
        const Node *value;
        if (!startswith(entry->key->text, "x-") &&
            succeeded(resolver, canonical_value(&context, entry, &value, resolver->error)))
            node_append(context.pool, definition, entry->key, value);
    }
    return definition;
}

static const Node *from_set(Resolver *resolver, const FileSet *set, const char *name, unsigned depth);
static const Node *from_layer(Resolver *resolver, const FileSet *set, const Layer *layer, const char *name,
                              unsigned depth);

/* The service that extends names, or NULL after an error. */
static const Node *find_base(Resolver *resolver, const FileSet *set, const Layer *layer, const Node *extends,
                             unsigned depth) {
    const char *name = node_get_text(extends, "service"), *path = node_get_text(extends, "file") ?: "";
    const FileSet *other = NULL;
    Error *error = resolver->error;
    int r = compose_check_size(&resolver->project->pool, extends, error);

    if (r == 0 && depth >= EXTENDS_DEPTH_MAX)
        r = node_error(extends, error, "extends goes in a circle, or more than %d deep; break the chain",
                       EXTENDS_DEPTH_MAX);
    if (r == 0 && path[0] != '\0' && project_load_extended(resolver->project, set, path, &other, error) < 0)
        r = node_error(extends, error, "extends: %s", error->message);
    if (!succeeded(resolver, r))
        return NULL;

    const Node *base = other ? from_set(resolver, other, name, depth + 1)
                             : from_layer(resolver, set, layer, name, depth + 1);
    if (!base)
        (void) succeeded(resolver, node_error(extends, resolver->error,
                                              "extends: %s has no service '%s'; correct the name",
                                              other ? path : "this file", name));
    return base;
}

/* NULL if neither the layer nor what it includes has the service. */
static const Node *from_layer(Resolver *resolver, const FileSet *set, const Layer *layer, const char *name,
                              unsigned depth) {
    NodePool *pool = &resolver->project->pool;
    const Node *service = NULL;
    for (size_t i = 0; i < layer->include_count; i++)
        service = compose_merge(pool, service, from_set(resolver, layer->includes[i], name, depth));

    const Entry *entry = node_find(node_get(layer->document, "services"), name);
    if (!entry)
        return service;
    if (depth == 0 && !resolver->service.key)
        resolver->service.key = entry->key;
    if (set->includer && !resolver->service.variables)
        resolver->service.variables = &set->variables;

    const Node *own = read_definition(resolver, set, entry->value);
    const Node *extends = node_get(own, "extends");
    service = compose_merge(pool, service, own);
    return node_is_given(extends)
               ? compose_merge(pool, find_base(resolver, set, layer, extends, depth), service)
               : service;
}

static const Node *from_set(Resolver *resolver, const FileSet *set, const char *name, unsigned depth) {
    const Node *service = NULL;
    for (size_t i = 0; i < set->layer_count; i++)
        service = compose_merge(&resolver->project->pool, service,
                                from_layer(resolver, set, &set->layers[i], name, depth));
    return service;
}

int resolve_service(Project *project, const char *name, Service *ret_service, Strv *warnings, Error *error) {
    Resolver resolver = { .project = project, .warnings = warnings, .error = error };
    const Node *node = from_set(&resolver, project->root, name, 0);

    *ret_service = (Service){
        .key = resolver.service.key,
        .node = node->tag == TAG_RESET ? NULL : node,
        .variables = resolver.service.variables ?: &project->root->variables,
    };
    return resolver.result;
}

/* Lays what set says of the volume over *volume. */
static int find_volume(Project *project, const FileSet *set, const char *name, const Node **volume,
                       Strv *warnings, Error *error) {
    const FileContext context = project_context(project, set, warnings);
    for (const Layer *layer = set->layers; layer < set->layers + set->layer_count; layer++) {
        const Node *own;
        int r = canonical_expand(&context, node_get(node_get(layer->document, "volumes"), name), &own, error);
        for (size_t i = 0; r == 0 && i < layer->include_count; i++)
            r = find_volume(project, layer->includes[i], name, volume, warnings, error);
        if (r < 0)
            return r;
        *volume = compose_merge(&project->pool, *volume, own);
    }
    return 0;
}

int resolve_volume(Project *project, const Node *reference, char **ret_name, Strv *warnings, Error *error) {
    const char *key = reference->text;
    const Node *volume = NULL;
    int r = find_volume(project, project->root, key, &volume, warnings, error);
    if (r < 0)
        return r;
    if (!volume)
        return node_error(
            reference, error,
            "the volume '%s' is not defined; add it to the top-level volumes:, or write ./%s for a folder",
            key, key);

    /* An older form is "external: {name: NAME}". */
    const char *old_name = node_get_text(node_get(volume, "external"), "name");
    const char *name = node_get_text(volume, "name") ?: old_name;
    if (name) {
        *ret_name = xstrdup(name);
        return 0;
    }
    bool external = false;
    r = compose_switch(volume, "external", &external, error);
    if (r == 0)
        *ret_name = external ? xstrdup(key) : xasprintf("%s_%s", project->name, key);
    return r;
}
