/* Built from libyaml's events: its own loader lets aliases form cycles, and knows no limits. */
#include "yaml/parse.h"

#include <yaml.h>

#include "base/text.h"

typedef struct Anchor {
    char *name;
    const Node *node;
    size_t size;     /* with its aliases expanded */
    unsigned height; /* likewise */
} Anchor;

typedef struct Parser {
    yaml_parser_t yaml;
    const char *text;
    NodePool *pool;
    Node place; /* of the latest event */
    Anchor *anchors;
    size_t anchor_count;
    size_t size; /* so far, with aliases expanded */
    Error *error;
} Parser;

#define QUOTE_STAR "put a value that starts with '*' in quotes"
#define NO_BREAK_REMEDY "replace the no-break space, as copied from a web page, with a plain one"

static void parser_done(Parser *parser) {
    for (size_t i = 0; i < parser->anchor_count; i++)
        free(parser->anchors[i].name);
    free(parser->anchors);
    yaml_parser_delete(&parser->yaml);
}

/* Whether needle stands in the line of mark, or in the one before, where the fault often lies. */
static bool is_near(const char *text, const yaml_mark_t *mark, const char *needle) {
    size_t line = 0;
    for (; *text != '\0' && line <= mark->line; line += *text++ == '\n')
        if (line + 1 >= mark->line && startswith(text, needle))
            return true;
    return false;
}

static int syntax_error(Parser *parser) {
    const yaml_parser_t *yaml = &parser->yaml;
    const char *problem = yaml->problem ?: "out of memory";
    const char *context = yaml->context ?: "";

    if (yaml->error == YAML_READER_ERROR) {
        parser->place.line = 1;
        for (size_t i = 0; i < yaml->problem_offset && parser->text[i] != '\0'; i++)
            parser->place.line += parser->text[i] == '\n';
        return node_error(&parser->place, parser->error, "%s; save the file as plain UTF-8 text", problem);
    }

    const char *remedy = "check the indentation, quotes and brackets";
    if (is_near(parser->text, &yaml->problem_mark, NO_BREAK_SPACE))
        remedy = NO_BREAK_REMEDY;
    else if (is_near(parser->text, &yaml->problem_mark, "```"))
        remedy = "remove the ``` lines, which belong to Markdown";
    else if (strstr(context, "alias"))
        remedy = QUOTE_STAR;
    else if (strstr(problem, "tab") || strstr(problem, "cannot start any token"))
        remedy = "indent with spaces, not tabs, and put a value that starts with @, % or ` in quotes";

    parser->place.line = (unsigned) yaml->problem_mark.line + 1;
    if (yaml->context && yaml->context_mark.line != yaml->problem_mark.line)
        return node_error(&parser->place, parser->error, "broken YAML: %s %s from line %zu; %s", problem,
                          context, yaml->context_mark.line + 1, remedy);
    return node_error(&parser->place, parser->error, "broken YAML: %s; %s", problem, remedy);
}

static int event_next(Parser *parser, yaml_event_t *ret_event) {
    if (!yaml_parser_parse(&parser->yaml, ret_event))
        return syntax_error(parser);
    parser->place.line = (unsigned) ret_event->start_mark.line + 1;
    return 0;
}

/* Adds a node, or an expanded alias, to the size so far, and checks the limits. depth is that of its most
 * deeply nested part. */
static int add_size(Parser *parser, size_t size, unsigned depth) {
    parser->size += size;
    if (depth > YAML_DEPTH_MAX)
        return node_error(&parser->place, parser->error, "nested more than %d deep; flatten it",
                          YAML_DEPTH_MAX);
    if (parser->size > YAML_EXPANDED_MAX)
        return node_error(&parser->place, parser->error,
                          "the file grows beyond %d MiB once its aliases are expanded; use fewer of them",
                          YAML_EXPANDED_MAX >> 20);
    return 0;
}

static int check_count(Parser *parser, size_t count, const char *what) {
    if (count > YAML_ENTRIES_MAX)
        return node_error(&parser->place, parser->error, "more than %d %s; split them among files",
                          YAML_ENTRIES_MAX, what);
    return 0;
}

static int read_alias(Parser *parser, const char *name, unsigned depth, Anchor *ret_value) {
    for (size_t i = parser->anchor_count; i-- > 0;)
        if (streq(parser->anchors[i].name, name)) {
            *ret_value = parser->anchors[i];
            return add_size(parser, ret_value->size, depth + ret_value->height);
        }
    return node_error(&parser->place, parser->error,
                      "the alias '*%s' follows no finished anchor; define '&%s' before it, or " QUOTE_STAR,
                      name, name);
}

static int read_tag(Parser *parser, const char *tag, Node *node) {
    if (!tag || streq(tag, "!") || startswith(tag, "tag:yaml.org,2002:"))
        return 0;
    if (!streq(tag, "!reset") && !streq(tag, "!override"))
        return node_error(node, parser->error, "unknown tag; put a value that starts with '!' in quotes");
    node->tag = streq(tag, "!reset") ? TAG_RESET : TAG_OVERRIDE;
    return 0;
}

static Node *scalar_new(Parser *parser, const yaml_event_t *event) {
    static const char *const nulls[] = { "", "~", "null", "Null", "NULL" };
    const char *text = (const char *) event->data.scalar.value;
    const char *tag = (const char *) event->data.scalar.tag ?: "";
    const bool plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !streq(tag, YAML_STR_TAG);

    if (plain && name_lookup(nulls, ARRAY_SIZE(nulls), text) >= 0)
        return node_new(parser->pool, NODE_NULL, &parser->place);
    Node *node = node_new_text(parser->pool, text, &parser->place);
    node->plain = plain;
    return node;
}

/* Gives map those entries of "<<: from" that it lacks. Of several maps, the earlier wins. */
static int merge_into(Parser *parser, Node *map, const Node *from) {
    const size_t count = from->type == NODE_LIST ? from->count : 1;
    for (size_t i = 0; i < count; i++) {
        const Node *other = from->type == NODE_LIST ? from->entries[i].value : from;
        if (other->type != NODE_MAP)
            return node_error(map, parser->error, "'<<' merges only maps; write it like '<<: *anchor'");
        NODE_FOREACH (entry, other)
            if (!node_get(map, entry->key->text))
                node_append(parser->pool, map, entry->key, entry->value);
        const int r = check_count(parser, map->count, "entries");
        if (r < 0)
            return r;
    }
    return 0;
}

static int read_value(Parser *parser, unsigned depth, Anchor *ret_value);

/* Reads up to the end of a list or a map. */
static int read_entries(Parser *parser, Node *node, unsigned depth, unsigned *height) {
    const Node *key = NULL, *merged = NULL;
    for (;;) {
        Anchor child = { 0 };
        int r = read_value(parser, depth + 1, &child);
        if (r < 0)
            return r;
        if (!child.node)
            return merged ? merge_into(parser, node, merged) : 0;
        *height = MAX(*height, child.height + 1);

        if (node->type == NODE_MAP && !key) {
            key = child.node;
            if (key->type != NODE_TEXT)
                return node_error(key, parser->error, "a key must be a word; put it in quotes");
            if (key->plain && strstr(key->text, NO_BREAK_SPACE))
                return node_error(key, parser->error, NO_BREAK_REMEDY);
            if (node_get(node, key->text) || (merged && streq(key->text, "<<")))
                return node_error(key, parser->error, "the key '%s' is given twice; keep one", key->text);
            continue;
        }
        if (key && key->plain && streq(key->text, "<<"))
            merged = child.node;
        else
            node_append(parser->pool, node, key, child.node);
        key = NULL;
        r = check_count(parser, node->count, "entries");
        if (r < 0)
            return r;
    }
}

/* Reads one value. ret_value->node stays NULL at the end of a list, a map or a document. */
static int read_value(Parser *parser, unsigned depth, Anchor *ret_value) {
    CLEANUP(yaml_event_delete) yaml_event_t event = { 0 };
    const size_t size_before = parser->size;
    const yaml_char_t *anchor, *tag;
    unsigned height = 0;
    Node *node;

    int r = event_next(parser, &event);
    if (r < 0)
        return r;
    switch (event.type) {
    case YAML_ALIAS_EVENT:
        return read_alias(parser, (const char *) event.data.alias.anchor, depth, ret_value);
    case YAML_SCALAR_EVENT:
        if (memchr(event.data.scalar.value, '\0', event.data.scalar.length))
            return node_error(&parser->place, parser->error, "a value holds a NUL character; remove it");
        node = scalar_new(parser, &event);
        anchor = event.data.scalar.anchor;
        tag = event.data.scalar.tag;
        break;
    case YAML_SEQUENCE_START_EVENT:
        node = node_new(parser->pool, NODE_LIST, &parser->place);
        anchor = event.data.sequence_start.anchor;
        tag = event.data.sequence_start.tag;
        break;
    case YAML_MAPPING_START_EVENT:
        node = node_new(parser->pool, NODE_MAP, &parser->place);
        anchor = event.data.mapping_start.anchor;
        tag = event.data.mapping_start.tag;
        break;
    default:
        return 0;
    }

    r = add_size(parser, NODE_SIZE + strlen(node->text), depth);
    if (r == 0)
        r = read_tag(parser, (const char *) tag, node);
    if (r == 0 && event.type != YAML_SCALAR_EVENT)
        r = read_entries(parser, node, depth, &height);
    if (r < 0)
        return r;

    *ret_value = (Anchor){ .node = node, .size = parser->size - size_before, .height = height };
    if (!anchor)
        return 0;
    parser->anchors = xreallocarray(parser->anchors, parser->anchor_count + 1, sizeof(Anchor));
    parser->anchors[parser->anchor_count] = *ret_value;
    parser->anchors[parser->anchor_count++].name = xstrdup((const char *) anchor);
    return check_count(parser, parser->anchor_count, "anchors");
}

int node_parse(NodePool *pool, const char *text, const char *file, const Node **ret_documents, Error *error) {
    CLEANUP(parser_done) Parser parser = { .text = text, .pool = pool, .place.line = 1, .error = error };
    parser.place.file = node_new_text(pool, file, &parser.place)->text;
    Node *documents = node_new(pool, NODE_LIST, &parser.place);

    if (!yaml_parser_initialize(&parser.yaml))
        return syntax_error(&parser);
    yaml_parser_set_input_string(&parser.yaml, (const unsigned char *) text, strlen(text));

    while (parser.yaml.state != YAML_PARSE_END_STATE) {
        Anchor document = { 0 };
        int r = read_value(&parser, 0, &document);
        if (r == 0 && node_is_given(document.node)) {
            node_append(pool, documents, NULL, document.node);
            r = check_count(&parser, documents->count, "documents");
        }
        if (r < 0)
            return r;
    }
    *ret_documents = documents;
    return 0;
}
