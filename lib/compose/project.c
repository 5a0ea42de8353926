#include "compose/project.h"

#include <ctype.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "compose/dotenv.h"
#include "compose/keys.h"
#include "yaml/parse.h"

/* In the order in which Compose looks for them. */
static const char *const main_names[] = { "compose.yaml", "compose.yml", "docker-compose.yml",
                                          "docker-compose.yaml", NULL };
static const char *const override_names[] = { "compose.override.yml", "compose.override.yaml",
                                              "docker-compose.override.yml", "docker-compose.override.yaml",
                                              NULL };

static bool is_directory(const char *path) {
    struct stat st;
    return stat(path, &st) == 0 && S_ISDIR(st.st_mode);
}

static char *find_first(const char *dir, const char *const *names) {
    for (; *names; names++) {
        AUTO_FREE char *path = path_join(dir, *names);
        if (input_exists(path))
            return TAKE(path);
    }
    return NULL;
}

bool project_lies_in(const char *dir) {
    AUTO_FREE char *file = find_first(dir, main_names);
    return file != NULL;
}

FileContext project_context(Project *project, const FileSet *set, Strv *warnings) {
    return (FileContext){ &project->pool, set->dir, &set->variables, warnings };
}

static FileSet *set_new(Project *project, const char *path, const Strv *variables) {
    FileSet *set = xcalloc(1, sizeof *set);
    *set = (FileSet){ .path = xstrdup(path), .dir = path_dirname(path), .older = project->newest };
    strv_extend(&set->variables, variables);
    project->newest = set;
    return set;
}

static void drop_newest(Project *project) {
    FileSet *set = project->newest;
    project->newest = set->older;
    for (size_t i = 0; i < set->layer_count; i++)
        free(set->layers[i].includes);
    free(set->layers);
    free(set->path);
    free(set->dir);
    strv_done(&set->variables);
    free(set);
}

/* Adds to variables those that the files set and that it does not have yet. With no files, dir's .env is
 * read, if there is one. */
static int load_variables(Project *project, const Strv *files, const char *dir, Strv *variables,
                          Error *error) {
    CLEANUP(strv_done) Strv paths = { 0 }, env = { 0 };
    AUTO_FREE char *usual = path_join(dir, ".env");

    strv_extend(&paths, files);
    /* A directory named .env is commonly a Python virtual environment. */
    if (paths.count == 0 && input_exists(usual) && !is_directory(usual))
        strv_add(&paths, usual);

    STRV_FOREACH (path, &paths) {
        AUTO_FREE char *text = NULL;
        int r = input_read(path, &text, error);
        if (r == 0)
            r = dotenv_parse(text, path, DOTENV_COMPOSE, variables, &env, &project->warnings, error);
        if (r < 0)
            return r;
    }
    STRV_FOREACH (assignment, &env)
        if (!env_get(variables, assignment))
            strv_add(variables, assignment);
    return 0;
}

static int add_layer(Project *project, FileSet *set, const Node *document, Error *error) {
    if (++project->document_count > COMPOSE_DOCUMENTS_MAX)
        return node_error(document, error, "the project has more than %d files or documents; join some",
                          COMPOSE_DOCUMENTS_MAX);

    const Node *services = node_get(document, "services");
    int r = compose_check_size(&project->pool, document, error);
    if (r == 0)
        r = compose_check_document(document, error);
    if (r == 0 && node_is_given(services))
        r = node_expect(services, NODE_MAP, "services", error);
    if (r < 0)
        return r;

    NODE_FOREACH (entry, services)
        if (!set->extender && !strv_contains(&project->services, entry->key->text))
            strv_add(&project->services, entry->key->text);
    if (project->services.count > YAML_ENTRIES_MAX)
        return node_error(document, error, "the project has more than %d services; split it",
                          YAML_ENTRIES_MAX);

    set->layers = xreallocarray(set->layers, set->layer_count + 1, sizeof(Layer));
    set->layers[set->layer_count++] = (Layer){ .document = document };
    return 0;
}

static int load_file(Project *project, FileSet *set, const char *path, Error *error) {
    AUTO_FREE char *text = NULL;
    const Node *documents = NULL;

    int r = input_read(path, &text, error);
    if (r == 0)
        r = node_parse(&project->pool, text, path, &documents, error);
    if (r == 0 && documents->count == 0 && streq(path, set->path))
        return error_set(error, -EINVAL, "%s is empty; add services: to it", path);
    for (size_t i = 0; r == 0 && i < documents->count; i++)
        r = add_layer(project, set, documents->entries[i].value, error);
    return r;
}

static int load_files(Project *project, FileSet *set, const Strv *paths, Error *error) {
    int r = 0;
    for (size_t i = 0; r == 0 && i < paths->count; i++)
        r = load_file(project, set, paths->items[i], error);
    return r;
}

static int read_paths(const Node *node, const char *what, const char *dir, Strv *paths, Error *error) {
    const int r = node_texts(node, what, paths, error);
    for (size_t i = 0; i < paths->count; i++) {
        if (strstr(paths->items[i], "://") || startswith(paths->items[i], "git@"))
            return node_error(node, error,
                              "only local files can be included; fetch this one, and name the copy");
        str_replace(&paths->items[i], input_path(dir, paths->items[i]));
    }
    return r;
}

static int load_includes(Project *project, FileSet *set, Error *error);

static int load_include(Project *project, const FileSet *parent, Layer *layer, const Node *item,
                        Error *error) {
    CLEANUP(strv_done) Strv paths = { 0 }, env_files = { 0 };
    int r = read_paths(item->type == NODE_MAP ? node_get(item, "path") : item, "include", parent->dir, &paths,
                       error);
    if (r == 0)
        r = read_paths(node_get(item, "env_file"), "env_file", parent->dir, &env_files, error);
    if (r < 0)
        return r;
    if (paths.count == 0)
        return node_error(item, error, "an item of include names no file; write '- FILE' or '- path: FILE'");
    for (const FileSet *outer = parent; outer; outer = outer->includer)
        if (streq(outer->path, paths.items[0]))
            return node_error(item, error, "%s comes to include itself; break the circle", outer->path);

    FileSet *set = set_new(project, paths.items[0], &parent->variables);
    const char *dir = node_get_text(item, "project_directory");
    if (dir)
        str_replace(&set->dir, input_path(parent->dir, dir));
    set->includer = parent;
    layer->includes = xreallocarray(layer->includes, layer->include_count + 1, sizeof(FileSet *));
    layer->includes[layer->include_count++] = set;

    r = load_variables(project, &env_files, set->dir, &set->variables, error);
    if (r == 0)
        r = load_files(project, set, &paths, error);
    if (r < 0)
        return node_error(item, error, "include: %s", error->message);
    return load_includes(project, set, error);
}

static int load_includes(Project *project, FileSet *set, Error *error) {
    const FileContext context = project_context(project, set, &project->warnings);
    int r = 0;
    for (size_t i = 0; r == 0 && i < set->layer_count; i++) {
        const Node *items;
        r = canonical_expand(&context, node_get(set->layers[i].document, "include"), &items, error);
        if (r < 0 || !node_is_given(items))
            continue;
        r = node_expect(items, NODE_LIST, "include", error);
        for (size_t j = 0; r == 0 && j < items->count; j++)
            r = load_include(project, set, &set->layers[i], items->entries[j].value, error);
    }
    return r;
}

static char *name_normalise(const char *text) {
    Buffer name = { 0 };
    for (; *text; text++)
        if (isalnum((unsigned char) *text) || (name.size > 0 && strchr("_-", *text)))
            buffer_printf(&name, "%c", tolower((unsigned char) *text));
    return buffer_take(&name);
}

static int choose_name(Project *project, FileSet *root, Error *error) {
    const FileContext context = project_context(project, root, &project->warnings);
    const char *name = env_get(&root->variables, "COMPOSE_PROJECT_NAME") ?: "";

    for (size_t i = root->layer_count; name[0] == '\0' && i-- > 0;) {
        const Node *given;
        const int r = canonical_expand(&context, node_get(root->layers[i].document, "name"), &given, error);
        if (r < 0)
            return r;
        name = given ? given->text : "";
    }
    project->name = name_normalise(name[0] != '\0' ? name : path_basename(root->dir));
    if (project->name[0] == '\0')
        return error_set(error, -EINVAL,
                         "%s: the project's name has no ASCII letter or digit; add 'name: NAME'", root->path);
    env_set(&root->variables, "COMPOSE_PROJECT_NAME", project->name);
    return 0;
}

/* What `docker compose` reads in dir when it is given no file. */
static void add_usual_files(const char *dir, const Strv *variables, Strv *paths) {
    const char *listed = env_get(variables, "COMPOSE_FILE") ?: "";
    const char *separator = env_get(variables, "COMPOSE_PATH_SEPARATOR") ?: "";
    AUTO_FREE char *copy = xstrdup(listed);
    for (char *rest = copy; rest && rest[0] != '\0';)
        strv_take(paths, path_join(dir, strsep(&rest, separator[0] != '\0' ? separator : ":")));

    char *main_file = paths->count == 0 ? find_first(dir, main_names) : NULL;
    if (!main_file)
        return;
    strv_take(paths, main_file);
    char *override = find_first(dir, override_names);
    if (override)
        strv_take(paths, override);
}

int project_load(Project *project, const char *path, char *const *environment, Error *error) {
    CLEANUP(strv_done) Strv variables = { 0 }, paths = { 0 };
    const bool folder = is_directory(path);
    AUTO_FREE char *dir = folder ? xstrdup(path) : path_dirname(path);

    for (; *environment; environment++)
        if (strchr(*environment, '='))
            strv_add(&variables, *environment);
    if (!folder && access(path, F_OK) < 0)
        return input_error(error, negative_errno(), path);
    int r = load_variables(project, &(Strv){ 0 }, dir, &variables, error);
    if (r < 0)
        return r;

    /* A file that Compose would not pick by itself is read alone, as with -f. */
    add_usual_files(dir, &variables, &paths);
    if (!folder && (paths.count == 0 || !streq(paths.items[0], path))) {
        strv_done(&paths);
        strv_add(&paths, path);
    }
    if (paths.count == 0)
        return error_set(error, -ENOENT, "%s has no compose.yaml or docker-compose.yml; name the file itself",
                         dir);

    FileSet *root = set_new(project, paths.items[0], &variables);
    project->root = root;
    strv_extend(&project->files, &paths);
    r = load_files(project, root, &paths, error);
    if (r == 0)
        r = choose_name(project, root, error);
    return r < 0 ? r : load_includes(project, root, error);
}

int project_load_extended(Project *project, const FileSet *from, const char *path, const FileSet **ret_set,
                          Error *error) {
    const FileSet *extender = from->extender ?: from;
    for (const FileSet *set = project->newest; set; set = set->older)
        if (set->extender == extender && streq(set->path, path)) {
            *ret_set = set;
            return 0;
        }

    FileSet *set = set_new(project, path, &extender->variables);
    set->extender = extender;
    const int r = load_file(project, set, path, error);
    if (r < 0) {
        /* Forget the set, so that the next service that extends this file gets the same error. */
        drop_newest(project);
        return r;
    }
    *ret_set = set;
    return 0;
}

void project_done(Project *project) {
    while (project->newest)
        drop_newest(project);
    free(project->name);
    strv_done(&project->files);
    strv_done(&project->services);
    strv_done(&project->warnings);
    strv_done(&project->missing_files);
    node_pool_done(&project->pool);
    *project = (Project){ 0 };
}
