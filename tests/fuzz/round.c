/* Every reader of a round's files. What one has passed, the converters must be able to use. */
#include <assert.h>

#include "../../bin/fuzz-round/lodestar.h"
#include "../../bin/fuzz-round/planned.h"
#include "../../bin/fuzz-round/recipe.h"
#include "base/input.h"
#include "base/target-name.h"
#include "round/document.h"
#include "round/ref.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void merge_and_export(const json_t *rounds) {
    AUTO_JSON json_t *document = round_document_new(), *kept = json_array(), *exported = NULL;
    Error error;

    for (size_t i = 0; i < json_array_size(rounds); i++)
        (void) rounds_add(kept, json_array_get(rounds, i), 2);
    (void) json_object_set(document, "rounds", kept);
    assert(rounds_check(document, &error) == 0);
    (void) lodestar_export(kept, &exported, &error);
}

static void read_json(const char *data, size_t size) {
    AUTO_JSON json_t *document = NULL, *imported = NULL;
    Error error;

    if (document_parse(data, size, &document, &error) < 0)
        return;
    (void) round_result_check(document, &error);
    (void) lodestar_is_legacy(document);
    if (round_plan_check(document, &error) == 0)
        (void) round_plan_find(document, "header");
    if (rounds_check(document, &error) == 0)
        merge_and_export(json_object_get(document, "rounds"));
    if (lodestar_import(document, &imported, &error) == 0)
        merge_and_export(imported);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    CLEANUP(recipe_done) Recipe recipe = { 0 };
    AUTO_FREE char *text = NULL;
    Error error;

    read_json((const char *) data, size);
    if (input_decode((const char *) data, size, &text) < 0)
        return 0;
    if (recipe_parse(text, "/project/round.yaml", "records", &recipe, &error) == 0)
        assert(ref_is_valid(recipe.ref) && recipe.variants.items[0].fuzzer.count > 0);
    free(target_name_expand(text, "records"));
    free(repository_public(text));
    return 0;
}
