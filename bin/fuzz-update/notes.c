/* Where a target's log, failure and age are written: beside its builds, or in a folder for each variant. */
#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "update.h"

#define NOTES_OF_VARIANTS "variants"

char *note_path(const Config *config, const SourceConfig *source, const char *target, const char *name) {
    AUTO_FREE char *within =
        source->variant ? xasprintf(NOTES_OF_VARIANTS "/%s/%s", source->variant, name) : xstrdup(name);
    return kept_path(config->state, target, within);
}

void note_write(const SourceWork *work, const char *target, const char *name, const char *data, size_t size) {
    AUTO_FREE char *path = note_path(&work->update->config, work->source, target, name);
    AUTO_FREE char *folder = path_dirname(path);
    ACT_AS(work->update->state_owner);

    const int r = directory_make(folder, 0775) ?: file_replace(path, data, size, 0660);
    if (r < 0)
        log_warning("cannot write %s: %s", path, strerror(-r));
}

void notes_forget(const SourceWork *work, const char *target) {
    const Config *config = &work->update->config;
    AUTO_FREE char *failure = note_path(config, work->source, target, NOTE_FAILURE);
    AUTO_FREE char *folder = path_dirname(failure), *home = kept_path(config->state, target, "");
    AUTO_FREE char *variants = path_join(home, NOTES_OF_VARIANTS);
    CLEANUP(kept_list_done) KeptList own = keep_list(work, target), all = kept_list(config->state, target);
    ACT_AS(work->update->state_owner);

    (void) directory_remove(work->source->variant && own.count == 0 ? folder : failure);
    (void) rmdir(variants);
    if (all.count == 0 && !input_exists(variants) && !switch_is_held(work->update, target))
        (void) directory_remove(home);
}
