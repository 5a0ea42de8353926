#include "runner/dictionaries.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/input.h"
#include "base/path.h"
#include "base/text.h"
#include "docker/docker.h"
#include "docker/mounts.h"
#include "docker/script.h"
#include "state/layout.h"
#include "target/dictionary.h"

#define DICTIONARY_FLAG "-dict="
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
    const char *level = run->engine->has_dictionary_levels ? strchrnul(named, '@') : strchr(named, '\0');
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
        const char *named = dictionary_at(command, i, run->target->engine);
        r = named ? replace_dictionary(run, i, named, error) : 0;
    }
    return r;
}

/* The path that follows the last -dict= of a container's command, which may be a script. NULL if there is
 * none, or only a shell could tell. */
static char *named_in_container(const EngineSetup *setup) {
    const char *value = NULL;

    STRV_FOREACH (word, &setup->command)
        for (const char *at = word; (at = strstr(at, DICTIONARY_FLAG)); at++)
            value = at + strlen(DICTIONARY_FLAG);
    if (!value)
        return NULL;
    STRV_FOREACH (word, &setup->command)
        if (startswith(word, DICTIONARY_FLAG) == value)
            return xstrdup(value);

    char *path = script_expand_word(value, &setup->env);
    if (path && endswith(path, "}")) /* as in ${DICT:+-dict=$DICT} */
        path[strlen(path) - 1] = '\0';
    return path;
}

/* Docker refuses two mounts at one path, so ours takes the place of the service's own. */
static void mount_over(Run *run, const char *copy, const char *path) {
    const Container *container = &run->target->container;
    const Mount *covered = mounts_find(container, path);
    CLEANUP(strv_done) Strv all = run->wrapper, theirs = { 0 };

    if (covered && streq(covered->target, path))
        mounts_add(&theirs, container, covered, path);
    run->wrapper = (Strv){ 0 };
    STRV_FOREACH (option, &all)
        if (!strv_contains(&theirs, option))
            strv_add(&run->wrapper, option);
    mounts_add_bind(&run->wrapper, container, copy, path, true);
}

int dictionaries_mount_plain(Run *run, const char *container, const char *working_dir, Error *error) {
    AUTO_FREE char *named = run->purpose == PURPOSE_FUZZ ? named_in_container(&run->setup) : NULL;
    if (!named || named[0] == '\0')
        return 0;

    AUTO_FREE char *path = path_join(working_dir, named);
    AUTO_FREE char *inside = xasprintf("%s:%s", container, path);
    AUTO_FREE char *copy = path_join(run->directory, CAMPAIGN_TMP "/dictionary");
    CLEANUP(strv_done) Strv argv = docker_argv(run->config, "cp", "--follow-link", inside, copy);

    /* Of a file that is missing, the engine will say so itself. */
    int r = docker_call(run->config, &argv, NULL, error);
    if (docker_lacks_follow_link(r, error)) {
        strv_done(&argv);
        argv = docker_argv(run->config, "cp", inside, copy);
        r = docker_call(run->config, &argv, NULL, error);
    }
    AUTO_FREE char *text = r == 0 ? plain_text(copy) : NULL;
    if (!text)
        return r == -EAGAIN ? r : 0;

    r = file_replace(copy, text, strlen(text), 0644);
    if (r < 0)
        return error_set(error, r == -ENOSPC ? -EAGAIN : r, "cannot write %s: %s", copy, strerror(-r));
    mount_over(run, copy, path);
    return 1;
}
