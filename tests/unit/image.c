#include "docker/image.h"

#include "unit.h"

static json_t *image_with(const char *settings) {
    AUTO_FREE char *text = xasprintf("{\"Config\": {%s}}", settings);
    for (char *at = text; (at = strchr(at, '\'')); at++)
        *at = '"';
    json_t *image = json_loads(text, 0, NULL);
    assert_non_null(image);
    return image;
}

/* wanted is "WRITTEN USUAL WORKERS", or a part of the error. */
static void expect(const char *settings, const char *artifacts, const char *wanted) {
    AUTO_FREE char *name = xstrdup("t"), *given = xstrdup(artifacts);
    CLEANUP(artifact_places_done) ArtifactPlaces places = { 0 };
    CLEANUP(engine_setup_done) EngineSetup setup = { 0 };
    const Target target = { .name = name,
                            .origin = name,
                            .settings = settings_defaults(),
                            .container = { .image = name, .artifacts = given } };
    Error error;

    AUTO_JSON json_t *image = image_with(settings);
    const int r = image_set_up(&(Config){ .path = name }, &target, &libfuzzer_engine, image, "1", &setup,
                               &places, &error);
    AUTO_FREE char *found =
        r < 0 ? xstrdup(error.message)
              : xasprintf("%s %s %d", places.written, places.usual ?: "-", (int) setup.workers);
    if (!strstr(found, wanted))
        fail_msg("%s gives: %s", settings, found);
}

static void a_shell_entrypoint_is_read_for_its_artifact_directory(void **state) {
    (void) state;
    expect("'Env': ['D=/data/t'], 'Entrypoint': ['/bin/sh', '-c', 'mkdir -p ${D}/crash && exec /f "
           "-artifact_prefix=${D}/crash/ -fork=${LIBFUZZ_FORKS:-$(nproc)} $D/corpus']",
           NULL, "/data/t/crash /data/t/crash 1");
    expect("'WorkingDir': '/w', 'Cmd': ['bash', '-ec', '/f -artifact_prefix=\\'${OUT:-out}/x-\\' c']", NULL,
           "/w/out /w/out -1");
    expect("'Env': ['FUZZ_DATADIR=/d'], 'Entrypoint': ['/run.sh']", NULL, "/d/crash /d/crash -1");
}

static void a_direct_command_is_given_a_directory_of_ours(void **state) {
    (void) state;
    expect("'Entrypoint': ['/f'], 'Cmd': ['/corpus']", NULL, "/.fuzzpipe/artifacts - 0");
    expect("'Entrypoint': ['/f', '-artifact_prefix=/data/', '/data/corpus']", NULL,
           "/.fuzzpipe/artifacts /data 0");
}

static void what_cannot_be_known_is_asked_for(void **state) {
    (void) state;
    expect("'Cmd': ['sh', '-c', '/f -artifact_prefix=$(pwd)/']", NULL, "{artifacts: /path}");
    expect("'Cmd': ['sh', '-c', '/f -artifact_prefix=$(pwd)/']", "/given", "/given /given -1");
    expect("'Cmd': ['sh', '-c', '/f -artifact_prefix=/data/ /data/corpus']", NULL,
           "a directory of their own");
    expect("'Cmd': ['sh', '-c', '/f -artifact_prefix=${']", NULL, "cannot tell");
    expect("'Cmd': []", NULL, "has no command");
}

/* The service mounts /data, which does not exist here yet. */
static void expect_corpus(const char *settings, const char *wanted) {
    AUTO_FREE char *source = xstrdup("/nonexistent"), *inside = xstrdup("/data");
    Mount mount = { .type = MOUNT_BIND, .source = source, .target = inside };
    const Target target = { .container = { .mounts = &mount, .mount_count = 1 } };
    AUTO_JSON json_t *image = image_with(settings);
    AUTO_FREE char *found = image_corpus(&target, &libfuzzer_engine, image);
    assert_string_equal(found ?: "-", wanted);
}

static void the_corpus_is_the_engines_first_directory_in_a_mount(void **state) {
    (void) state;
    expect_corpus("'Env': ['D=/data/t'], 'Entrypoint': ['/bin/sh', '-c', 'mkdir -p ${D}/crash && exec /f "
                  "-artifact_prefix=${D}/crash/ ${SEED:+-seed=$SEED} /seeds $D/corpus $D/more; ls /data/x']",
                  "/data/t/corpus");
    expect_corpus("'WorkingDir': '/data', 'Cmd': ['sh', '-c', 'exec ./f -artifact_prefix=out/ c']",
                  "/data/c");
    expect_corpus("'Entrypoint': ['python', '/data/f.py'], 'Cmd': ['/data/corpus']", "/data/corpus");
    expect_corpus("'Env': ['FUZZ_DATADIR=/data/t'], 'Entrypoint': ['/run.sh']", "/data/t/corpus");
    expect_corpus("'Entrypoint': ['/f', '-runs=5', '/corpus']", "-");
    expect_corpus("'Cmd': ['sh', '-c', '/f -artifact_prefix=/out/ >/data/log']", "-");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shell_entrypoint_is_read_for_its_artifact_directory),
        cmocka_unit_test(a_direct_command_is_given_a_directory_of_ours),
        cmocka_unit_test(what_cannot_be_known_is_asked_for),
        cmocka_unit_test(the_corpus_is_the_engines_first_directory_in_a_mount),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
