/* Every reader of a file that a user writes. None of these calls looks at a file that the text names. */
#include <assert.h>
#include <string.h>

#include "base/input.h"
#include "compose/canonical.h"
#include "compose/dotenv.h"
#include "compose/keys.h"
#include "compose/merge.h"
#include "config/config.h"
#include "target/go-file.h"
#include "target/manifest.h"
#include "target/matrix.h"
#include "target/options.h"
#include "yaml/parse.h"

#define PATH "/project/file"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An error must start with its place. */
static bool check(int r, const Error *error) {
    assert(r == 0 || strncmp(error->message, PATH ":", strlen(PATH ":")) == 0);
    return r == 0;
}

/* Reads each document as a service, and lays it over those before it. */
static void read_services(const char *text, const Strv *variables, Strv *warnings) {
    CLEANUP(node_pool_done) NodePool pool = { 0 };
    CLEANUP(strv_done) Strv options = { 0 };
    const FileContext context = { &pool, "/project", variables, warnings };
    const Node *documents, *merged = NULL, *value;
    Error error;

    if (!check(node_parse(&pool, text, PATH, &documents, &error), &error))
        return;
    NODE_FOREACH (document, documents) {
        Node *service = node_new(&pool, NODE_MAP, document->value);
        NODE_FOREACH (entry, document->value)
            if (entry->key && check(canonical_value(&context, entry, &value, &error), &error))
                node_append(&pool, service, entry->key, value);
        merged = compose_merge(&pool, merged, service);
    }
    (void) check(compose_read_options(merged, context.dir, &options, warnings, &error), &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    CLEANUP(strv_done) Strv variables = { 0 }, env = { 0 }, warnings = { 0 };
    CLEANUP(config_done) Config config = { 0 };
    CLEANUP(fuzzer_options_done) FuzzerOptions options = { 0 };
    CLEANUP(matrix_done) Matrix matrix = { 0 };
    AUTO_FREE char *text = NULL;
    Error error;

    if (input_decode((const char *) data, size, &text) < 0)
        return 0;
    strv_add_all(&variables, "A=a", "E=");
    (void) check(config_parse(text, PATH, SCOPE_SYSTEM, &config, &error), &error);
    (void) check(fuzzer_options_parse(text, PATH, &options, &error), &error);
    (void) check(dotenv_parse(text, PATH, DOTENV_COMPOSE, &variables, &env, &warnings, &error), &error);
    (void) check(dotenv_parse(text, PATH, DOTENV_RAW, &variables, &env, &warnings, &error), &error);
    if (check(matrix_parse(text, PATH, &matrix, &error), &error))
        assert(matrix.count > 0);
    read_services(text, &variables, &warnings);
    manifest_binaries(text, &env);
    go_file_functions(text, &env);
    (void) go_file_is_built("a_test.go", text, &variables);
    return 0;
}
