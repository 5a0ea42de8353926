#include "runner/write-probe.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "docker/docker.h"
#include "docker/mounts.h"
#include "runner/bundle.h"
#include "state/layout.h"

#define SEEN_TOOLS "/.fuzzpipe/tools"
#define SEEN_ARTIFACTS "/.fuzzpipe/artifacts"

#define PROOF "proof"

static bool selinux_is_enforcing(void) {
    CLEANUP(buffer_done) Buffer text = { 0 };
    return file_read("/sys/fs/selinux/enforce", KIB, &text) == 0 && buffer_text(&text)[0] == '1';
}

static char *selinux_cure(const char *directory) {
    AUTO_FREE char *all = xasprintf("%s(/.*)?", directory);
    AUTO_FREE char *pattern = text_shell_quote(all), *quoted = text_shell_quote(directory);
    return xasprintf("SELinux is enforcing, so as root, run: semanage fcontext -a -t container_file_t %s && "
                     "restorecon -R %s",
                     pattern, quoted);
}

/* The service's mount that holds the corpus, if it can be tried without making anything. */
static const Mount *find_corpus_mount(const Container *container, const char *corpus) {
    const Mount *mount = corpus ? mounts_find(container, corpus) : NULL;
    return mount && mount->type == MOUNT_BIND && !mount->read_only && access(mount->source, F_OK) == 0 ? mount
                                                                                                       : NULL;
}

static int run_probe(const Run *run, const char *artifacts, const char *corpus, Buffer *failures,
                     Error *error) {
    const Container *container = &run->target->container;
    const Mount *corpus_mount = find_corpus_mount(container, corpus);
    AUTO_FREE char *tools = path_join(run->directory, CAMPAIGN_TMP "/tools"),
                   *program = process_sibling("fuzz-probe");
    AUTO_FREE char *name = docker_container_name(run->config, run->target_name, run->owner);
    CLEANUP(strv_done) Strv argv = docker_argv(run->config, "run", "--rm"), words = { 0 };
    Error ignored;

    int r = bundle_program(program, tools, SEEN_TOOLS, &words, error);
    if (r == 0) {
        strv_extend(&argv, &run->wrapper);
        mounts_add_bind(&argv, container, tools, SEEN_TOOLS, true);
        mounts_add_bind(&argv, container, artifacts, SEEN_ARTIFACTS, false);
        if (corpus_mount)
            mounts_add(&argv, container, corpus_mount, corpus_mount->target);
        /* The image's directory and library may lie in a mount that is left out here. */
        strv_add_all(&argv, "--workdir=/", "--env=LD_PRELOAD=");
        strv_addf(&argv, "--entrypoint=%s", words.items[0]);
        strv_add_all(&argv, "--", container->image);
        strv_add_array(&argv, (const char *const *) words.items + 1);
        strv_add_all(&argv, "--leave=" SEEN_ARTIFACTS "/" PROOF, corpus_mount ? corpus : NULL);
        r = docker_probe(run->config, &argv, failures, error);
        if (r < 0)
            (void) docker_remove(run->config, name, &ignored);
    }
    return r == -ENOSPC ? -EAGAIN : r;
}

/* Why the first write has failed, or NULL if fuzz-probe did not get that far. */
static char *first_cause(const Buffer *failures) {
    const char *cause = strstr(buffer_text(failures), ": ");
    return cause ? xstrndup(cause + 2, strcspn(cause + 2, "\n")) : NULL;
}

static char *corpus_warning(const Run *run, const char *corpus, const char *cause) {
    const Mount *mount = find_corpus_mount(&run->target->container, corpus);
    if (!mount)
        return NULL;
    AUTO_FREE char *cure = selinux_is_enforcing()
                               ? selinux_cure(mount->source)
                               : xasprintf("let the container's user write in %s", mount->source);
    return xasprintf("%s will lose the inputs that it finds, since its container cannot write in %s (%s); %s",
                     run->target_name, corpus, cause, cure);
}

static bool forbids_programs(const char *directory) {
    struct statvfs st;
    return statvfs(directory, &st) == 0 && (st.f_flag & ST_NOEXEC);
}

/* The proof has not reached us. error holds what the daemon has said, if cause is NULL. */
static int explain(const Run *run, const char *cause, Error *error) {
    const Error said = *error;
    const int r = mounts_verify_state(run->config, run->target, run->owner, run->directory, error);

    /* On such a file system fuzz-probe cannot start, though the engine can. */
    if (r < 0 || (!cause && forbids_programs(run->directory)))
        return r;
    if (cause && streq(cause, strerror(ENOSPC)))
        return error_set(error, -EAGAIN, "cannot write in %s: the disk is full", run->config->state);

    const bool is_selinux =
        selinux_is_enforcing() && (cause || strcasestr(said.message, "permission denied"));
    AUTO_FREE char *cure = is_selinux ? selinux_cure(run->config->state) : NULL;
    if (cause)
        return error_set(error, -EROFS,
                         "the findings of %s would be lost, since its container cannot write in %s (%s); %s",
                         run->target_name, run->config->state, cause,
                         cure ?: "set state: to a local directory that the daemon may write");
    return error_set(error, -EINVAL, "a container of %s does not start: %s%s%s", run->target_name,
                     said.message, cure ? "; " : "", cure ?: "");
}

int write_probe_run(Run *run, const char *corpus, Error *error) {
    /* Not the run's own artifacts, where a proof that a kill has left would pass for a finding. */
    AUTO_FREE char *tmp = path_join(run->directory, CAMPAIGN_TMP),
                   *artifacts = path_join(tmp, CAMPAIGN_ARTIFACTS);
    AUTO_FREE char *proof = path_join(artifacts, PROOF);
    CLEANUP(buffer_done) Buffer failures = { 0 };

    int r = run_make_directory(artifacts, error);
    if (r < 0)
        return r;
    (void) chmod(artifacts, S_ISGID | 0777);
    r = run_probe(run, artifacts, corpus, &failures, error);
    const bool has_arrived = access(proof, F_OK) == 0;
    AUTO_FREE char *cause = first_cause(&failures);
    (void) directory_remove(tmp);

    if (r < 0 && r != -EINVAL)
        return r;
    if (has_arrived) {
        str_replace(&run->corpus_warning, cause ? corpus_warning(run, corpus, cause) : NULL);
        return 0;
    }
    if (r == 0)
        error_format(error, 0, "what it has written has not reached %s", run->config->state);
    return explain(run, cause, error);
}
