/* Which modules agree on an input. Equal answers do. Whether others do is the driver's to say, since it may
 * take all errors for one, and so those two are run together. */
#include "base/text.h"
#include "digest/digest.h"
#include "modules.h"

enum {
    RESULT_SIZE_MAX = 1000
};

typedef struct Asking {
    Modules *modules;
    Strv inputs;
    Bounds bounds;
    ModuleRun *alone;            /* for each key */
    int64_t groups[MODULES_MAX]; /* from 1; ABSENT for no answer */
    size_t count;
    bool inconclusive;
} Asking;

static void asking_done(Asking *asking) {
    for (size_t i = 0; i < asking->count; i++)
        module_run_done(&asking->alone[i]);
    free(asking->alone);
    strv_done(&asking->inputs);
}

static bool has_answered(const ModuleRun *run) {
    return run->transcript.answers > 0;
}

static bool say_the_same(const ModuleRun *a, const ModuleRun *b) {
    const Buffer *first = &a->transcript.answer, *second = &b->transcript.answer;
    return first->size == second->size && memcmp(buffer_text(first), buffer_text(second), first->size) == 0;
}

/* The first module with the answer of the one at index. */
static size_t first_to_say(const Asking *asking, size_t index) {
    size_t first = 0;
    while (!has_answered(&asking->alone[first]) ||
           !say_the_same(&asking->alone[first], &asking->alone[index]))
        first++;
    return first;
}

static int run_together(Asking *asking, size_t a, size_t b, ModuleRun *run, Error *error) {
    const Strv *keys = &asking->modules->keys;
    AUTO_FREE char *both = xasprintf("%s,%s", keys->items[a], keys->items[b]);

    const int r = modules_run(asking->modules, both, &asking->inputs, asking->bounds, run, error);
    asking->inconclusive |= run->outcome == OUTCOME_INCONCLUSIVE;
    return r;
}

/* Returns whether the driver lets the two pass. */
static int agree_together(Asking *asking, size_t a, size_t b, Error *error) {
    CLEANUP(module_run_done) ModuleRun run = { 0 };
    const int r = run_together(asking, a, b, &run, error);
    return r < 0 ? r : run.outcome == OUTCOME_PASSED;
}

/* Gives a module the result that a mismatch prints for it. Returns whether that does. */
static bool take_printed_answer(ModuleRun *module, const Signature *mismatch) {
    for (size_t i = 0; i < mismatch->pair.count && !has_answered(module); i++)
        if (streq(mismatch->pair.items[i], module->name)) {
            buffer_puts(&module->transcript.answer, mismatch->pair_results.items[i]);
            module->transcript.answers = 1;
        }
    return has_answered(module);
}

/* Some targets never print an answer but in a mismatch. A module that has one differs from at least one of
 * the printed pair, and so is run with each of those. */
static int learn_from_mismatches(Asking *asking, const Signature *whole, Error *error) {
    size_t pair[MODULES_MAX], pair_count = 0;
    int r = 0;

    for (size_t i = 0; i < asking->count; i++)
        if (take_printed_answer(&asking->alone[i], whole))
            pair[pair_count++] = i;
    for (size_t i = 0; i < asking->count; i++)
        for (size_t p = 0; r == 0 && p < pair_count && !has_answered(&asking->alone[i]); p++) {
            CLEANUP(module_run_done) ModuleRun run = { 0 };
            r = run_together(asking, pair[p], i, &run, error);
            (void) take_printed_answer(&asking->alone[i], &run.signature);
        }
    return r;
}

static size_t count_different_answers(const Asking *asking) {
    size_t count = 0;
    for (size_t i = 0; i < asking->count; i++)
        count += has_answered(&asking->alone[i]) && first_to_say(asking, i) == i;
    return count;
}

/* whole is the run with all modules. It spares further runs if it has passed, or has shown a mismatch that
 * only one pair of answers can explain. */
static int find_groups(Asking *asking, const Run *whole, Error *error) {
    const bool all_agree = whole->outcome == OUTCOME_PASSED;
    const bool none_agree = whole->signature.is_mismatch && count_different_answers(asking) == 2;
    size_t leaders[MODULES_MAX], group_count = 0;

    for (size_t i = 0; i < asking->count; i++) {
        asking->groups[i] = ABSENT;
        if (!has_answered(&asking->alone[i]))
            continue;
        asking->groups[i] = asking->groups[first_to_say(asking, i)];
        for (size_t group = 0; asking->groups[i] == ABSENT && !none_agree && group < group_count; group++) {
            const int agrees = all_agree ? true : agree_together(asking, leaders[group], i, error);
            if (agrees < 0)
                return agrees;
            if (agrees)
                asking->groups[i] = (int64_t) group + 1;
        }
        if (asking->groups[i] == ABSENT) {
            leaders[group_count++] = i;
            asking->groups[i] = (int64_t) group_count;
        }
    }
    return 0;
}

/* Two long answers may differ only in what is cut off, which the digest then shows. */
static char *result_of(const Buffer *answer) {
    AUTO_FREE char *start = utf8_repair(buffer_text(answer), MIN(answer->size, RESULT_SIZE_MAX));
    char digest[SHA1_HEX_SIZE + 1];

    if (answer->size <= RESULT_SIZE_MAX)
        return TAKE(start);
    digest_sha1(answer->data, answer->size, digest);
    return xasprintf("%s[... %zu bytes, SHA-1 %.12s]", start, answer->size, digest);
}

static json_t *row_of(const ModuleRun *run, const char *key, int64_t group) {
    json_t *row = must_have(json_pack("{s:n, s:n, s:n, s:n}", "module", "key", "result", "group"));
    AUTO_FREE char *result = has_answered(run) ? result_of(&run->transcript.answer) : NULL;

    json_put_text(row, "module", run->name);
    json_put_text(row, "key", key);
    json_put_text(row, "result", result);
    json_put_count(row, "group", group);
    json_put_text(row, "failure", run->failure);
    return row;
}

/* In the order of the names, in which the driver asks too. */
static json_t *table_of(const Asking *asking) {
    json_t *table = must_have(json_array());

    for (size_t i = 0; i < asking->count; i++) {
        size_t place = 0;
        while (place < i &&
               strcmp(json_get_text(json_array_get(table, place), "module"), asking->alone[i].name) < 0)
            place++;
        (void) json_array_insert_new(
            table, place, row_of(&asking->alone[i], asking->modules->keys.items[i], asking->groups[i]));
    }

    CLEANUP(vote_done) Vote vote = answers_vote(table);
    for (size_t i = 0; i < asking->count; i++) {
        json_t *row = json_array_get(table, i);
        (void) json_object_set_new(row, "suspect",
                                   json_boolean(strv_contains(&vote.suspects, json_get_text(row, "module"))));
    }
    return table;
}

static void add_to_report(Run *run, const Options *options) {
    AUTO_FREE char *table = json_format(run->answers);
    const bool mid_line = run->report.size > 0 && run->report.data[run->report.size - 1] != '\n';

    buffer_printf(&run->report, "%s" ANSWERS_LINE "%s\n", mid_line ? "\n" : "", table);
    signature_done(&run->signature);
    run->signature = signature_of(run->report.data, run->report.size, &options->keys);
}

int modules_ask(Modules *modules, const char *input, Bounds bounds, Run *run, Error *error) {
    CLEANUP(asking_done) Asking asking = { .modules = modules, .bounds = bounds };

    int r = modules_find_keys(modules, input, bounds, error);
    asking.inconclusive = !modules->keys_known;
    asking.alone = xcalloc(modules->keys.count + 1, sizeof *asking.alone);
    strv_add(&asking.inputs, input);
    while (r == 0 && !asking.inconclusive && asking.count < modules->keys.count) {
        ModuleRun *alone = &asking.alone[asking.count];
        r = modules_run(modules, modules->keys.items[asking.count++], &asking.inputs, bounds, alone, error);
        asking.inconclusive = alone->outcome == OUTCOME_INCONCLUSIVE;
    }
    if (r == 0 && !asking.inconclusive && run->signature.shape && count_different_answers(&asking) == 0)
        r = learn_from_mismatches(&asking, &run->signature, error);
    if (r == 0 && !asking.inconclusive)
        r = find_groups(&asking, run, error);
    if (asking.inconclusive)
        run->outcome = OUTCOME_INCONCLUSIVE;
    if (r < 0 || asking.inconclusive || asking.count == 0)
        return r;

    run->answers = table_of(&asking);
    if (run->outcome == OUTCOME_FAILED)
        add_to_report(run, modules->options);
    return 0;
}
