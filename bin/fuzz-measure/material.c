#include "material.h"

#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "corpus/corpus.h"
#include "corpus/inputs.h"
#include "digest/digest.h"
#include "runner/harvest.h"
#include "state/layout.h"
#include "target/variant.h"

#define MAX_LEN_FLAG "-max_len="

enum {
    /* libFuzzer's limit, unless it is given one or finds a longer input. */
    USUAL_MAX_LEN = 4096,
    /* An input that has no room for another field is at the limit, though a few bytes may be left. */
    AT_LIMIT_PERCENT = 95,
};

DEFINE_CLEANUP(FTS *, fts_close)

void material_find(Material *material, const Config *config, const Target *target, const Campaign *campaign) {
    Folder *folder = &material->folder;
    Error ignored;

    material->config = config;
    material->target = target;
    material->campaign = campaign;
    if (folder_locate(folder, config, target, &ignored) < 0 || folder_open_to_read(folder, &ignored) < 0) {
        folder_done(folder);
        *folder = (Folder) FOLDER_INIT;
    }
    for (size_t i = 0; i < target_variant_count(target); i++)
        STRV_FOREACH (seeds, &target_variant_at(target, i)->seeds)
            if (!strv_contains(&material->seeds, seeds))
                strv_add(&material->seeds, seeds);
}

void material_done(Material *material) {
    folder_done(&material->folder);
    strv_done(&material->seeds);
    free(material->pending);
}

typedef void FileVisitor(void *context, const char *name, const struct stat *st);

/* Visits the files that an engine would read at path, which may be NULL. */
static void visit_files(const char *path, FileVisitor *visit, void *context) {
    char *const roots[] = { (char *) path, NULL };
    CLEANUP(fts_closep) FTS *tree =
        path ? fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL) : NULL;

    for (FTSENT *entry; tree && (entry = fts_read(tree));)
        if (entry->fts_info == FTS_D && entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            (void) fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F)
            visit(context, entry->fts_name, entry->fts_statp);
}

/* A sum does not depend on the order of the files. */
static void add_to_sum(void *context, const char *name, const struct stat *st) {
    AUTO_FREE char *text = xasprintf("%s %jd %jd.%ld", name, (intmax_t) st->st_size,
                                     (intmax_t) st->st_mtim.tv_sec, st->st_mtim.tv_nsec);
    char sha1[SHA1_HEX_SIZE + 1];

    digest_sha1(text, strlen(text), sha1);
    *(uint64_t *) context += strtoull(sha1 + SHA1_HEX_SIZE - 16, NULL, 16);
}

/* AFL++'s other files change all the time. */
static void add_queued_to_sum(void *context, const char *name, const struct stat *st) {
    if (startswith(name, "id:"))
        add_to_sum(context, name, st);
}

static bool is_live(const Campaign *campaign) {
    return campaign->id > 0 && !state_is_final(campaign->state);
}

typedef struct Search {
    int64_t time;
    bool found;
} Search;

static int64_t modified_at(const struct stat *st) {
    return MIN(MAX(st->st_mtim.tv_sec, 0), INT64_MAX / SECOND - 1) * SECOND + st->st_mtim.tv_nsec / 1000;
}

static void find_older(void *context, const char *name, const struct stat *st) {
    Search *search = context;
    (void) name;
    search->found |= modified_at(st) < search->time;
}

/* libFuzzer then makes up two inputs, and saves neither, nor any other that covers only what they do. */
static bool has_started_from_nothing(const Material *material) {
    Search search = { .time = material->campaign->created_at };

    visit_files(material->folder.handle, find_older, &search);
    STRV_FOREACH (seeds, &material->seeds)
        visit_files(seeds, find_older, &search);
    return material->campaign->id > 0 && engine_traits(material->target->engine)->is_in_program &&
           !search.found;
}

int material_stamp(const Material *material, char **ret_stamp, Error *error) {
    const Target *target = material->target;
    const Campaign *campaign = material->campaign;
    AUTO_FREE char *work = layout_campaign(material->config->state, campaign->id, CAMPAIGN_WORK);
    AUTO_FREE char *build = NULL, *command = text_shell_line(&target->command);
    AUTO_FREE char *env = text_shell_line(&target->settings.env);
    char sha1[SHA1_HEX_SIZE + 1];
    uint64_t sum = 0;

    const int r = runner_of(target)->identify(material->config, target, &build, error);
    if (r < 0)
        return r;
    visit_files(material->folder.handle, add_to_sum, &sum);
    STRV_FOREACH (seeds, &material->seeds)
        visit_files(seeds, add_to_sum, &sum);
    visit_files(is_live(campaign) ? work : NULL, add_queued_to_sum, &sum);
    /* Of a corpus that we cannot look at, we know only what the engine has said. */
    if (!material->folder.path)
        sum += (uint64_t) campaign->last_find_at + (uint64_t) campaign->corpus_inputs;
    AUTO_FREE char *text = xasprintf("%s\n%s\n%s\n%" PRId64 " %" PRIx64 " %d", build, command, env,
                                     target->max_len, sum, has_started_from_nothing(material));
    digest_sha1(text, strlen(text), sha1);
    *ret_stamp = xstrdup(sha1);
    return 0;
}

static bool holds(const char *directory, const char *name) {
    AUTO_FREE char *path = directory ? path_join(directory, name) : NULL;
    return path && access(path, F_OK) == 0;
}

static int add_pending(const Material *material, Strv *warnings, Error *error) {
    AUTO_FREE char *campaign = layout_campaign(material->config->state, material->campaign->id, "");
    Corpus corpus;

    int r = corpus_open(material->pending, material->folder.handle, &corpus, error);
    if (r < 0)
        return r;
    InputReader reader = { .limits = INPUT_LIMITS, .take = corpus_take, .context = &corpus };
    STRV_FOREACH (seeds, &material->seeds)
        if (inputs_read(&reader, seeds, error) < 0)
            strv_addf(warnings, "seeds are left out: %s", error->message);
    if (is_live(material->campaign) && harvest_queues(campaign, material->pending, error) < 0)
        strv_addf(warnings, "the engine's newest inputs are left out: %s", error->message);
    if (has_started_from_nothing(material) && (r = corpus_add(&corpus, "", 0, error)) >= 0)
        r = corpus_add(&corpus, "\n", 1, error);
    corpus_close(&corpus);
    return MIN(r, 0);
}

int material_gather(Material *material, const char *directory, Strv *warnings, Error *error) {
    AUTO_FREE char *aside = layout_aside(material->config->state, material->target->name);
    CLEANUP(strv_done) Strv names = { 0 };

    material->pending = xstrdup(directory);
    /* A container may run as anyone. */
    const mode_t mask = umask(022);
    const int r = add_pending(material, warnings, error) ?: corpus_list(directory, &names, error);
    (void) umask(mask);
    STRV_FOREACH (name, &names) {
        AUTO_FREE char *path = path_join(directory, name);
        if (holds(aside, name) || holds(material->folder.handle, name))
            (void) unlink(path);
    }
    return r;
}

/* The number at the start of text, which in a script may be ${NAME} or ${NAME:-NUMBER}; or ABSENT. */
static int64_t number_in_script(const char *text, const Strv *env) {
    const char *variable = startswith(text, "${");
    AUTO_FREE char *name = variable ? xstrndup(variable, strcspn(variable, ":}")) : NULL;
    int64_t number;

    if (name && (env_get(env, name) ?: "")[0] != '\0')
        text = env_get(env, name);
    else if (name)
        text = startswith(variable + strlen(name), ":-") ?: "";
    AUTO_FREE char *digits = xstrndup(text, strspn(text, "0123456789"));
    return parse_integer(digits, 0, INT32_MAX, &number) < 0 ? ABSENT : number;
}

/* The last -max_len= counts. 0 if there is none, and ABSENT if its value is not known. */
static int64_t flagged_limit(const EngineSetup *setup) {
    int64_t limit = 0;

    STRV_FOREACH (word, &setup->command)
        for (const char *at = word; (at = strstr(at, MAX_LEN_FLAG));) {
            at += strlen(MAX_LEN_FLAG);
            limit = number_in_script(at, &setup->env);
        }
    return limit;
}

typedef struct Census {
    int64_t limit, first_run; /* given */
    int64_t inputs, at_limit, largest;
    bool has_foreign; /* an input that no campaign can have found */
} Census;

static void count_input(void *context, const char *name, const struct stat *st) {
    Census *census = context;
    const bool named_by_engine = strlen(name) == SHA1_HEX_SIZE && name[strspn(name, "0123456789abcdef")] == 0;

    census->inputs++;
    census->at_limit += MIN(st->st_size, INT32_MAX) * 100 >= census->limit * AT_LIMIT_PERCENT;
    census->largest = MAX(census->largest, st->st_size);
    census->has_foreign |=
        !named_by_engine || census->first_run == ABSENT || modified_at(st) < census->first_run;
}

void material_describe(const Material *material, const EngineSetup *setup, int64_t first_run,
                       json_t *summary) {
    const Target *target = material->target;
    const int64_t given =
        engine_traits(target->engine)->is_in_program ? flagged_limit(setup) : target->max_len;
    AUTO_FREE char *imported = layout_mark(material->config->state, target->name, MARK_IMPORTED);
    Census census = { .limit = given ?: USUAL_MAX_LEN, .first_run = first_run }, seeds = { 0 };

    if (!material->folder.path)
        return;
    visit_files(material->folder.handle, count_input, &census);
    visit_files(material->pending, count_input, &census);
    STRV_FOREACH (path, &material->seeds)
        visit_files(path, count_input, &seeds);

    json_put_count(summary, "corpus_inputs", census.inputs);
    (void) json_object_set_new(
        summary, "seeded",
        json_boolean(seeds.inputs > 0 || census.has_foreign || access(imported, F_OK) == 0));
    if (given > 0 || (given == 0 && census.largest <= USUAL_MAX_LEN)) {
        json_put_count(summary, "max_len", census.limit);
        json_put_count(summary, "inputs_at_limit", census.at_limit);
    }
}

static bool has_digest(const char *path, const char *sha256) {
    char found[SHA256_HEX_SIZE + 1];
    struct stat st;

    return lstat(path, &st) == 0 && S_ISREG(st.st_mode) && st.st_size <= INPUT_LIMITS.size &&
           digest_file(path, found) == 0 && streq(found, sha256);
}

/* A container has its own name for the directory, so this tries ever shorter ends of the path. */
char *material_locate(const Material *material, const char *seen, const char *sha256) {
    const char *const directories[] = { material->folder.path, material->pending };
    AUTO_FREE char *whole = strlen(seen) < PATH_MAX ? path_join("/", seen) : NULL;

    for (const char *slash = whole; slash; slash = strchr(slash + 1, '/'))
        for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
            AUTO_FREE char *path = directories[i] ? path_join(directories[i], slash + 1) : NULL;
            if (path && has_digest(path, sha256))
                return TAKE(path);
        }
    return NULL;
}
