#include "target/kept.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/entries.h"
#include "event/json.h"

char *kept_path(const char *state, const char *target, const char *name) {
    return xasprintf("%s/" KEPT_BUILDS "/%s%s%s", state, target, name[0] ? "/" : "", name);
}

char *kept_directory(const char *state, const char *target, int64_t number) {
    return xasprintf("%s/" KEPT_BUILDS "/%s/%" PRId64, state, target, number);
}

char *kept_record(const KeptBuild *build) {
    AUTO_JSON json_t *record = must_have(json_object());
    json_put_text(record, "source", build->source);
    json_put_text(record, "revision", build->revision);
    json_put_text(record, "digest", build->digest);
    json_put_text(record, "program", build->program ? path_basename(build->program) : NULL);
    json_put_text(record, "variant", build->variant);
    json_put_text(record, "checkout", build->checkout);
    json_put_text(record, "first_commit", build->first_commit);
    json_put_time(record, "committed_at", build->checkout ? build->committed_at : ABSENT);
    return json_format(record);
}

static void read_build(KeptList *list, const char *directory, const char *file, int64_t number) {
    AUTO_FREE char *path = path_join(directory, file);
    AUTO_JSON json_t *record = json_load_file(path, 0, NULL);
    const char *program = json_get_text(record, "program");

    if (!json_get_text(record, "source") || !json_get_text(record, "digest"))
        return;
    list->items = xreallocarray(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (KeptBuild){
        .number = number,
        .source = xstrdup(json_get_text(record, "source")),
        .revision = xstrdup(json_get_text(record, "revision")),
        .digest = xstrdup(json_get_text(record, "digest")),
        .program = program ? xasprintf("%s/" KEPT_FILES "/%s", directory, path_basename(program)) : NULL,
        .variant = xstrdup(json_get_text(record, "variant")),
        .checkout = xstrdup(json_get_text(record, "checkout")),
        .first_commit = xstrdup(json_get_text(record, "first_commit")),
        .committed_at = json_get_time(record, "committed_at"),
    };
}

static int newest_first(const void *a, const void *b) {
    const int64_t first = ((const KeptBuild *) a)->number, second = ((const KeptBuild *) b)->number;
    return (first < second) - (first > second);
}

KeptList kept_list(const char *state, const char *target) {
    AUTO_FREE char *home = kept_path(state, target, "");
    CLEANUP(closedirp) DIR *dir = opendir(home);
    KeptList list = { 0 };
    int64_t number;

    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        if (parse_integer(entry->d_name, 1, INT32_MAX, &number) == 0) {
            AUTO_FREE char *directory = path_join(home, entry->d_name);
            read_build(&list, directory, KEPT_RECORD, number);
        }
    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, newest_first);
    return list;
}

KeptList kept_find(const char *state, const char *target, int64_t number) {
    AUTO_FREE char *directory = kept_directory(state, target, number);
    KeptList list = { 0 };

    read_build(&list, directory, KEPT_RECORD, number);
    if (list.count == 0)
        read_build(&list, directory, KEPT_TRIAL, number);
    return list;
}

const SourceConfig *kept_source(const Config *config, const KeptBuild *build) {
    const SourceConfig *heir = NULL;

    for (size_t i = 0; i < config->source_count; i++) {
        const SourceConfig *source = &config->sources[i];
        if (!streq(source->path, build->source))
            continue;
        if (streq_or_null(source->variant, build->variant))
            return source;
        if (!heir && (!source->variant || !build->variant))
            heir = source;
    }
    return heir;
}

const char *kept_variant(const Config *config, const KeptBuild *build) {
    const SourceConfig *source = kept_source(config, build);
    return source ? source->variant : build->variant;
}

bool kept_is_run_by(const KeptBuild *build, const Target *target) {
    return build->program && target->command.count > 0 && streq(target->command.items[0], build->program);
}

static void kept_build_done(KeptBuild *build) {
    free(build->source);
    free(build->revision);
    free(build->digest);
    free(build->program);
    free(build->variant);
    free(build->checkout);
    free(build->first_commit);
}

KeptList kept_list_variant(const Config *config, const char *target, const char *variant) {
    KeptList list = kept_list(config->state, target);
    size_t count = 0;

    for (size_t i = 0; i < list.count; i++)
        if (streq_or_null(kept_variant(config, &list.items[i]), variant))
            list.items[count++] = list.items[i];
        else
            kept_build_done(&list.items[i]);
    list.count = count;
    return list;
}

void kept_list_done(KeptList *list) {
    for (size_t i = 0; i < list->count; i++)
        kept_build_done(&list->items[i]);
    free(list->items);
    *list = (KeptList){ 0 };
}

void kept_targets(const char *state, Strv *names) {
    AUTO_FREE char *path = path_join(state, KEPT_BUILDS);
    CLEANUP(closedirp) DIR *dir = opendir(path);

    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        if (target_name_is_valid(entry->d_name) && !strv_contains(names, entry->d_name))
            strv_add(names, entry->d_name);
}

char *kept_revision(const char *state, const char *target, const char *program, const char *digest) {
    CLEANUP(kept_list_done) KeptList list = kept_list(state, target);
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].program ? streq(list.items[i].program, program)
                                  : streq(list.items[i].digest, digest))
            return TAKE(list.items[i].revision);
    return NULL;
}
