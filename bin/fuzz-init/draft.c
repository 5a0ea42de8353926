/* The text of a first configuration. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/entries.h"
#include "init.h"

/* What YAML refuses or takes for a line's end, and what a terminal would act on. */
static bool needs_escape(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c ||
           (code >= 0x200b && code <= 0x206f) || (code >= 0xfeff && code <= 0xffff);
}

/* text is UTF-8. */
static char *yaml_quote(const char *text) {
    Buffer out = { 0 };

    buffer_puts(&out, "\"");
    for (const unsigned char *at = (const unsigned char *) text; *at;) {
        const size_t size = 1U + (*at >= 0x80) + (*at >= 0xe0) + (*at >= 0xf0);
        uint32_t code = size == 1 ? *at : *at & (0xffU >> (size + 1));
        for (size_t i = 1; i < size; i++)
            code = code << 6 | (at[i] & 0x3fU);
        if (needs_escape(code))
            buffer_printf(&out, "\\u%04x", code);
        else
            buffer_printf(&out, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", (int) size, at);
        at += size;
    }
    buffer_puts(&out, "\"");
    return buffer_take(&out);
}

static char *source_entry(const char *kind, const char *quoted) {
    return xasprintf("  - %s: %s\n"
                     "    # exclude: [\"slow_*\"]\n"
                     "%s",
                     kind, quoted,
                     streq(kind, "directory") || streq(kind, "bitcoinfuzz")
                         ? ""
                         : "    # update: [git, pull, --ff-only]   # for 'fuzzctl update'\n");
}

static char *program_entry(const char *path, const char *quoted, const char *engine) {
    AUTO_FREE char *name = target_name_from(path_basename(path));
    return xasprintf("  \"%s\":\n"
                     "    command: [%s]\n"
                     "    engine: %s\n"
                     "    # seeds: /path/to/first/inputs\n",
                     name, quoted, engine);
}

static int check_path(const char *path, Error *error) {
    if (utf8_is_valid(path, strlen(path)))
        return 0;
    return error_set(error, -EILSEQ,
                     "the name %s is not UTF-8, so no configuration can hold it; rename it, or link to it",
                     path);
}

/* Puts the rest of the file around the draft's entry. */
static int complete(const Destination *destination, Draft *draft, Error *error) {
    draft->text = xasprintf("# fuzzpipe.yaml(5) has every key. An edit needs no restart.\n"
                            "%s:\n%s\n"
                            "defaults:\n"
                            "  keep-going: true   # record each crash, and fuzz on\n"
                            "  # cpus: 1          # for each campaign\n"
                            "  # memory: 2G\n"
                            "\n"
                            "# For all campaigns together.\n"
                            "budget:\n"
                            "  policy: yield      # more turns for the targets that still find something\n"
                            "  # cpus: 4          # by default every core\n"
                            "  # memory: 50%%      # by default 80%%\n"
                            "\n"
                            "# Who hears of a new bug.\n"
                            "# notify: [{webhook: \"https://chat.example.org/hook\"}]\n",
                            draft->section, draft->entry);
    return config_parse(draft->text, destination->path, destination->scope, &draft->config, error);
}

int draft_make(const Destination *destination, const char *kind, const char *path, const char *engine,
               Draft *draft, Error *error) {
    const int r = check_path(path, error);
    if (r < 0)
        return r;

    AUTO_FREE char *quoted = yaml_quote(path);
    draft->section = kind ? "sources" : "targets";
    draft->entry = kind ? source_entry(kind, quoted) : program_entry(path, quoted, engine);
    return complete(destination, draft, error);
}

int draft_make_variants(const Destination *destination, const char *dir, const Strv *folders, Draft *draft,
                        Error *error) {
    const int r = check_path(dir, error);
    if (r < 0)
        return r;

    Buffer entry = { 0 };
    STRV_FOREACH (folder, folders) {
        AUTO_FREE char *path = path_join(dir, folder), *quoted = yaml_quote(path);
        buffer_printf(&entry, "  - directory: %s\n    variant: \"%s\"\n", quoted, folder);
    }
    draft->section = "sources";
    draft->entry = buffer_take(&entry);
    return complete(destination, draft, error);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

/* The source of config that has the same kind and place, or NULL. */
static const SourceConfig *find_source(const Config *config, const SourceConfig *wanted) {
    for (size_t i = 0; i < config->source_count; i++)
        if (streq(config->sources[i].kind, wanted->kind) &&
            is_same_file(config->sources[i].path, wanted->path))
            return &config->sources[i];
    return NULL;
}

bool draft_replaces_source(const Draft *draft, const Config *config) {
    for (size_t i = 0; i < draft->config.source_count; i++) {
        const SourceConfig *present = find_source(config, &draft->config.sources[i]);
        if (present && !present->variant && draft->config.sources[i].variant)
            return true;
    }
    return false;
}

bool draft_is_in(const Draft *draft, const Config *config) {
    const Config *own = &draft->config;

    for (size_t i = 0; i < own->source_count; i++)
        if (!find_source(config, &own->sources[i]))
            return false;
    if (own->source_count > 0)
        return !draft_replaces_source(draft, config);
    const TargetConfig *target = config_target(config, own->targets->name);
    return target && target->command.count > 0 &&
           is_same_file(target->command.items[0], own->targets->command.items[0]);
}

bool has_compose_source(const Config *config, const char *dir) {
    for (size_t i = 0; i < config->source_count; i++) {
        const SourceConfig *source = &config->sources[i];
        AUTO_FREE char *parent = path_dirname(source->path);
        const bool is_file = endswith(source->path, ".yml") || endswith(source->path, ".yaml");
        if (streq(source->kind, "compose") && is_same_file(is_file ? parent : source->path, dir))
            return true;
    }
    return false;
}

int draft_write(const Draft *draft, Error *error) {
    const char *path = draft->config.path;
    AUTO_FREE char *dir = path_dirname(path);

    /* The system's units read it as another user. */
    if (draft->config.scope == SCOPE_SYSTEM)
        (void) umask(022);
    AUTO_CLOSE int fd = directory_make(dir, 0755);
    if (fd == 0 && (fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644)) < 0)
        fd = negative_errno();
    int r = fd < 0 ? fd : fd_write_all(fd, draft->text, strlen(draft->text));
    if (r == 0)
        r = file_sync(path);
    if (r == 0)
        return 0;

    if (fd >= 0)
        (void) unlink(path);
    const bool needs_root = r == -EACCES && draft->config.scope == SCOPE_SYSTEM;
    return error_set(error, r, "cannot write %s: %m%s", path,
                     needs_root ? "; run this as root, or add --user" : "");
}

void draft_done(Draft *draft) {
    free(draft->entry);
    free(draft->text);
    config_done(&draft->config);
    target_list_done(&draft->targets);
    *draft = (Draft){ 0 };
}
