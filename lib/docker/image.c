#include "docker/image.h"

#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "docker/corpus.h"
#include "docker/mounts.h"
#include "docker/script.h"

static void add_strings(Strv *strv, const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++)
        strv_add(strv, json_string_value(json_array_get(array, i)) ?: "");
}

/* As Docker puts it together: an entrypoint of the service's also drops the image's command. */
static void whole_command(const Target *target, const json_t *settings, Strv *command) {
    if (target->container.has_entrypoint)
        strv_extend(command, &target->container.entrypoint);
    else
        add_strings(command, json_object_get(settings, "Entrypoint"));
    if (target->command.count > 0 || target->container.has_entrypoint)
        strv_extend(command, &target->command);
    else
        add_strings(command, json_object_get(settings, "Cmd"));
}

/* The directory part of an artifact prefix, whose last part may be the start of the files' names. */
static char *prefix_directory(const char *prefix, const char *working_dir) {
    AUTO_FREE char *directory = xstrndup(prefix, (size_t) (path_basename(prefix) - prefix));
    return directory[0] != '\0' ? path_join(working_dir, directory) : NULL;
}

static char *working_dir_of(const Target *target, const json_t *settings) {
    const char *given = target->container.working_dir ?: json_get_text(settings, "WorkingDir");
    return path_join("/", given ?: "");
}

static char *find_artifacts(const Target *target, const Engine *engine, const json_t *settings,
                            const char *script, const Strv *env) {
    AUTO_FREE char *working_dir = working_dir_of(target, settings);
    const char *flag = NULL;

    if (target->container.artifacts)
        return path_join("/", target->container.artifacts);
    for (const char *at = script; (at = strstr(at, engine->artifact_flag)); at++)
        flag = at + strlen(engine->artifact_flag);
    AUTO_FREE char *prefix = flag ? script_expand_word(flag, env) : NULL;
    if (prefix)
        return prefix_directory(prefix, working_dir);

    /* bitcoinfuzz's layout, should its command move into a script. */
    const char *data = env_get(env, "FUZZ_DATADIR");
    AUTO_FREE char *crash = data ? xasprintf("%s/crash", data) : NULL;
    return crash ? path_join(working_dir, crash) : NULL;
}

/* Whether the script names something within directory, such as the corpus, that a mount would hide. */
static bool holds_more(const char *directory, const char *script, const Strv *env) {
    for (const char *at = script; at; at = strchr(at + 1, ' ')) {
        AUTO_FREE char *word = script_expand_word(at + (*at == ' '), env);
        AUTO_FREE char *path = word && word[0] == '/' ? path_join("/", word) : NULL;
        const char *below = path ? path_below(path, directory) : NULL;
        if (below && below[0] != '\0')
            return true;
    }
    return streq(directory, "/");
}

/* Only the words before the flag matter, since a replay has libFuzzer ignore the rest. */
static int drop_corpus_from_script(char *script, const char *flag, const Strv *env, const CommandPlace *place,
                                   Error *error) {
    CLEANUP(strv_done) Strv words = { 0 };

    script_leading_words(script, flag, env, &words);
    AUTO_FREE bool *is_corpus = xcalloc(words.count + 1, sizeof *is_corpus);
    const int r = corpus_mark_words(place, &words, is_corpus, error);
    script_erase_words(script, flag, is_corpus, words.count);
    return r;
}

static int drop_corpus_from_words(Strv *command, const CommandPlace *place, Error *error) {
    CLEANUP(strv_done) Strv all = *command;
    AUTO_FREE bool *is_corpus = xcalloc(all.count, sizeof *is_corpus);
    const int r = corpus_mark_words(place, &all, is_corpus, error);

    *command = (Strv){ 0 };
    for (size_t i = 0; i < all.count; i++)
        if (!is_corpus[i])
            strv_add(command, all.items[i]);
    return r;
}

static int drop_corpus(EngineSetup *setup, const char *flag, const CommandPlace *place, Error *error) {
    if (!script_is_in(&setup->command))
        return drop_corpus_from_words(&setup->command, place, error);
    int r = 0;
    for (size_t i = 0; r == 0 && i < setup->command.count; i++)
        r = drop_corpus_from_script(setup->command.items[i], flag, &setup->env, place, error);
    return r;
}

void artifact_places_done(ArtifactPlaces *places) {
    free(places->written);
    free(places->usual);
}

int image_set_up(const Config *config, const Target *target, const Engine *engine, const json_t *image,
                 const char *owner, EngineSetup *setup, ArtifactPlaces *places, Error *error) {
    const json_t *settings = json_object_get(image, "Config");

    whole_command(target, settings, &setup->command);
    if (setup->command.count == 0 || setup->command.items[0][0] == '\0')
        return error_set(error, -EINVAL, "%s: the image %s has no command; give the service one",
                         target->origin, target->container.image);
    add_strings(&setup->env, json_object_get(settings, "Env"));
    env_merge(&setup->env, &target->settings.env);

    AUTO_FREE char *script = strv_join(&setup->command, " ");
    AUTO_FREE char *working_dir = working_dir_of(target, settings);
    const CommandPlace place = { config, target, engine, owner, working_dir };
    const int r =
        setup->purpose == PURPOSE_FUZZ ? 0 : drop_corpus(setup, engine->artifact_flag, &place, error);
    if (r < 0)
        return r;

    places->usual = find_artifacts(target, engine, settings, script, &setup->env);
    if (!script_is_in(&setup->command) && (!places->usual || strstr(script, engine->artifact_flag))) {
        places->written = xstrdup("/.fuzzpipe/artifacts");
        engine->set_flags(setup, &target->settings, places->written);
        return 0;
    }

    if (!places->usual)
        return error_set(
            error, -EINVAL,
            "cannot tell where %s saves its artifacts; name that directory of the container in %s: "
            "targets: {%s: {artifacts: /path}}",
            target->name, config->path, target->name);
    if (holds_more(places->usual, script, &setup->env))
        return error_set(
            error, -EINVAL,
            "%s: %s saves its artifacts in %s, among other files that it needs; give them a directory "
            "of their own",
            target->origin, target->name, places->usual);
    places->written = xstrdup(places->usual);
    engine->set_variables(setup, &target->settings, script, places->written);
    if (setup->command.count == 0)
        return error_set(error, -EINVAL,
                         "%s: cannot replay in %s, whose entrypoint does not show the fuzzer's command",
                         target->origin, target->name);
    return 0;
}

/* A directory in one of the service's mounts, as far as we can see. */
static bool may_be_corpus(const Container *container, const char *path, bool must_exist) {
    const Mount *mount = mounts_find(container, path);
    struct stat st;

    if (!mount || mount->type != MOUNT_BIND)
        return mount && !must_exist;
    AUTO_FREE char *ours = path_join(mount->source, path_below(path, mount->target));
    return stat(ours, &st) == 0 ? S_ISDIR(st.st_mode) : !must_exist;
}

/* libFuzzer writes to the first directory that it is given. A word before the flags may be a program
 * or its script, and counts only if it is seen to be a directory. */
char *image_corpus(const Target *target, const Engine *engine, const json_t *image) {
    const json_t *settings = json_object_get(image, "Config");
    AUTO_FREE char *working_dir = working_dir_of(target, settings);
    CLEANUP(strv_done) Strv command = { 0 }, env = { 0 }, words = { 0 };
    bool follows_flag = false;

    whole_command(target, settings, &command);
    add_strings(&env, json_object_get(settings, "Env"));
    env_merge(&env, &target->settings.env);
    if (!script_is_in(&command))
        strv_extend(&words, &command);
    STRV_FOREACH (script, &command)
        if (words.count == 0)
            script_engine_words(script, engine->artifact_flag, &env, &words);

    for (size_t i = 1; i < words.count && !strpbrk(words.items[i], "<>"); i++) {
        const char *word = words.items[i];
        AUTO_FREE char *path = path_join(working_dir, word);
        const bool is_path = word[0] != '\0' && word[0] != '-';
        follows_flag |= word[0] == '-';
        if (is_path && may_be_corpus(&target->container, path, !follows_flag && i + 1 < words.count))
            return TAKE(path);
    }
    /* bitcoinfuzz's layout, should its command move into a script. */
    const char *data = env_get(&env, "FUZZ_DATADIR");
    AUTO_FREE char *corpus = data ? xasprintf("%s/corpus", data) : NULL;
    return corpus ? path_join(working_dir, corpus) : NULL;
}
