#include "runner/alias.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"

/* The descriptors that every shell can name in a redirection. */
enum {
    FD_FIRST = 3,
    FD_LAST = 9,
};

static bool is_plain(const char *text) {
    AUTO_FREE char *quoted = text_shell_quote(text);
    return streq(quoted, text);
}

static void add_root(Strv *roots, const char *path) {
    if (path && !is_plain(path) && !strv_contains(roots, path) && roots->count <= FD_LAST - FD_FIRST)
        strv_add(roots, path);
}

/* A file keeps its name and its neighbours if it can, since a script may look for them. */
static void add_file(Strv *roots, const char *path) {
    struct stat st;
    if (path[0] != '/' || stat(path, &st) < 0 || !S_ISREG(st.st_mode))
        return;
    AUTO_FREE char *directory = path_dirname(path);
    add_root(roots, is_plain(path_basename(path)) ? directory : path);
}

/* A word may be a path, or NAME=PATH, or NAME=PATH:MORE. Replaces the longest root that it starts with, since
 * that leaves the fewest unsafe characters. */
static void rename_in(char **word, const Strv *roots) {
    const char *equals = **word == '/' ? NULL : strchr(*word, '=');
    const char *path = equals ? equals + 1 : *word, *rest = path;
    size_t best = 0;

    for (size_t i = 0; i < roots->count; i++) {
        const char *after = startswith(path, roots->items[i]);
        if (after && after > rest && strchr("/:", *after)) {
            rest = after;
            best = i;
        }
    }
    if (rest != path)
        str_replace(word,
                    xasprintf("%.*s/proc/self/fd/%zu%s", (int) (path - *word), *word, FD_FIRST + best, rest));
}

void alias_unsafe_paths(Run *run) {
    CLEANUP(strv_done) Strv roots = { 0 }, variables = { 0 }, command = { 0 };
    CLEANUP(buffer_done) Buffer script = { 0 };
    EngineSetup *setup = &run->setup;

    add_root(&roots, run->directory);
    add_root(&roots, run->target->engine_path);
    STRV_FOREACH (word, &setup->command)
        add_file(&roots, word[0] == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word);
    if (roots.count == 0)
        return;

    for (size_t i = 0; i < setup->command.count; i++)
        rename_in(&setup->command.items[i], &roots);

    for (size_t i = 0; i < roots.count; i++)
        buffer_printf(&script, "exec %zu<\"$1\"; shift; ", FD_FIRST + i);
    /* These name the descriptors too, so only the shell that has opened those may set them. */
    STRV_FOREACH (assignment, &setup->env)
        if (startswith(assignment, "TMPDIR=") || startswith(assignment, "PATH=")) {
            strv_add(&variables, assignment);
            rename_in(&variables.items[variables.count - 1], &roots);
            buffer_puts(&script, "export \"$1\"; shift; ");
        }
    buffer_puts(&script, "exec \"$@\"");
    strv_add_all(&command, "/bin/sh", "-c", buffer_text(&script), "sh");
    strv_extend(&command, &roots);
    strv_extend(&command, &variables);
    strv_extend(&command, &setup->command);
    strv_done(&setup->command);
    strv_extend(&setup->command, &command);
}
