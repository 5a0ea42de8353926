/* import and export: Lodestar's data.json. */
#include "directory.h"
#include "ledger.h"
#include "lodestar.h"
#include "round/document.h"
#include "verbs.h"

int verb_import(const Options *options) {
    const char *path = options->arguments[0];
    AUTO_JSON json_t *document = NULL, *rounds = NULL;
    Error error;

    int r = document_read(path, ROUNDS_SIZE_MAX, NULL, &document, &error);
    if (r < 0)
        return round_fail(r, &error);
    if (lodestar_is_legacy(document))
        log_info("%s is Lodestar's legacy array, whose rows belong to no round; none is imported", path);
    else if (lodestar_import(document, &rounds, &error) < 0)
        return cli_fail(EXIT_FAILURE, "%s: %s", path, error.message);
    r = ledger_add(options->arguments[1], rounds, options->keep, &error);
    return r < 0 ? round_fail(r, &error) : EXIT_SUCCESS;
}

int verb_export(const Options *options) {
    AUTO_JSON json_t *ours = NULL, *theirs = NULL;
    Error error;

    int r = rounds_read(options->arguments[0], &ours, &error);
    r = r ?: lodestar_export(json_object_get(ours, "rounds"), &theirs, &error);
    if (r < 0)
        return round_fail(r, &error);
    (void) json_dumpf(theirs, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    (void) putchar('\n');
    return EXIT_SUCCESS;
}
