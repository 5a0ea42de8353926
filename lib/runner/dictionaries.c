#include "runner/dictionaries.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "campaign/layout.h"
#include "config/input.h"
#include "target/dictionary.h"

#define DICTIONARY_MAX ((size_t) (64 * MIB))

/* NULL if the engine may as well read the file itself, if only to say what is wrong with it. */
static char *plain_text(const char *path) {
    CLEANUP(buffer_done) Buffer data = { 0 };
    AUTO_FREE char *text = NULL;
    struct stat st;

    if (stat(path, &st) < 0 || !S_ISREG(st.st_mode) || file_read(path, DICTIONARY_MAX, &data) < 0 ||
        input_decode(buffer_text(&data), data.size, &text) < 0 || streq(text, buffer_text(&data)))
        return NULL;
    return TAKE(text);
}

static int replace_dictionary(Run *run, size_t index, const char *named, Error *error) {
    char **word = &run->setup.command.items[index];
    /* AFL++ takes FILE@LEVEL. */
    const char *level = run->engine == &aflpp_engine ? strchrnul(named, '@') : strchr(named, '\0');
    AUTO_FREE char *name = xstrndup(named, (size_t) (level - named));
    AUTO_FREE char *path = path_join(run->target->directory, name), *text = plain_text(path);
    if (!text)
        return 0;

    AUTO_FREE char *work = path_join(run->directory, CAMPAIGN_WORK);
    AUTO_FREE char *copy = xasprintf("%s/dictionary-%zu", work, index);
    const int r = directory_make(work, 0770) ?: file_replace(copy, text, strlen(text), 0644);
    if (r < 0)
        return error_set(error, r == -ENOSPC ? -EAGAIN : r, "cannot copy %s to %s: %m", path, copy);
    run->setup.has_work = true;
    str_replace(word, xasprintf("%.*s%s%s", (int) (named - *word), *word, copy, level));
    return 0;
}

int dictionaries_make_plain(Run *run, Error *error) {
    const Strv *command = &run->setup.command;
    int r = 0;

    for (size_t i = 0; r == 0 && run->purpose == PURPOSE_FUZZ && i < command->count; i++) {
        const char *named = dictionary_at(command, i, run->engine->name);
        r = named ? replace_dictionary(run, i, named, error) : 0;
    }
    return r;
}
