#include "sharers.h"

#include "base/text.h"
#include "runner/runner.h"

static const char *real_folder(Sharers *sharers, size_t index) {
    const Target *target = &sharers->targets.items[index];
    CLEANUP(folder_done) Folder folder = FOLDER_INIT;
    Error ignored;

    if (sharers->folders[index])
        return sharers->folders[index];
    (void) folder_locate(&folder, sharers->config, target, &ignored);
    const char *path = folder.path ?: target->corpus;
    char *real = path ? realpath(path, NULL) : NULL;
    sharers->folders[index] = real ?: xstrdup("");
    return sharers->folders[index];
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(const Target *const *) a)->name, (*(const Target *const *) b)->name);
}

int sharers_find(Sharers *sharers, const Target *target, const Folder *folder, TargetRefs *users,
                 Error *error) {
    AUTO_FREE char *real = realpath(folder->path, NULL);

    if (!sharers->folders) {
        sharers->listed = target_list(sharers->config, &sharers->targets, &sharers->error);
        sharers->folders = xcalloc(sharers->targets.count + 1, sizeof *sharers->folders);
    }
    users->items = xcalloc(sharers->targets.count + 1, sizeof(const Target *));
    users->items[users->count++] = target;
    /* A target's default folder is hardly ever shared, and must not grow while some source is broken. */
    if (sharers->listed < 0 && !folder->is_ours)
        return error_set(error, sharers->listed, "%s", sharers->error.message);

    for (size_t i = 0; real && i < sharers->targets.count; i++) {
        const Target *other = &sharers->targets.items[i];
        if (!streq(other->name, target->name) && (!folder->is_ours || runner_of(other)->provides_corpus) &&
            streq(real_folder(sharers, i), real))
            users->items[users->count++] = other;
    }
    qsort((void *) users->items, users->count, sizeof(const Target *), compare_names);
    return 0;
}

void sharers_done(Sharers *sharers) {
    for (size_t i = 0; i < sharers->targets.count; i++)
        free(sharers->folders[i]);
    free((void *) sharers->folders);
    target_list_done(&sharers->targets);
}

void target_refs_done(TargetRefs *refs) {
    free((void *) refs->items);
}
