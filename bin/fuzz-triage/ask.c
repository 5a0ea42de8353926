/* Which modules agree on an input. Two with equal answers agree. Two with different answers may still agree,
 * since the driver may treat all errors as equal. Those two are run together, to let the driver decide. */
#include "base/text.h"
#include "digest/digest.h"
#include "modules.h"

enum {
    RESULT_SIZE_MAX = 1000
};

typedef struct Comparison {
    Modules *modules;
    Strv inputs;
    RunLimits limits;
    ModuleRun *alone;            /* for each key */
    int64_t groups[MODULES_MAX]; /* from 1; ABSENT for no answer */
    size_t count;
    bool inconclusive;
} Comparison;

static void comparison_done(Comparison *comparison) {
    for (size_t i = 0; i < comparison->count; i++)
        module_run_done(&comparison->alone[i]);
    free(comparison->alone);
    strv_done(&comparison->inputs);
}

static bool has_answered(const ModuleRun *run) {
    return run->transcript.answers > 0;
}

static bool have_same_answer(const ModuleRun *a, const ModuleRun *b) {
    const Buffer *first = &a->transcript.answer, *second = &b->transcript.answer;
    return first->size == second->size && memcmp(buffer_text(first), buffer_text(second), first->size) == 0;
}

/* The first module with the answer of the one at index. */
static size_t first_with_answer_of(const Comparison *comparison, size_t index) {
    size_t first = 0;
    while (!has_answered(&comparison->alone[first]) ||
           !have_same_answer(&comparison->alone[first], &comparison->alone[index]))
        first++;
    return first;
}

static int run_together(Comparison *comparison, size_t a, size_t b, ModuleRun *run, Error *error) {
    const Strv *keys = &comparison->modules->keys;
    AUTO_FREE char *both = xasprintf("%s,%s", keys->items[a], keys->items[b]);

    const int r = modules_run(comparison->modules, both, &comparison->inputs, comparison->limits, run, error);
    comparison->inconclusive |= run->outcome == OUTCOME_INCONCLUSIVE;
    return r;
}

/* Returns whether the driver lets the two pass. */
static int agree_together(Comparison *comparison, size_t a, size_t b, Error *error) {
    CLEANUP(module_run_done) ModuleRun run = { 0 };
    const int r = run_together(comparison, a, b, &run, error);
    return r < 0 ? r : run.outcome == OUTCOME_PASSED;
}

/* If the mismatch prints a result for this module, takes that as its answer. Returns whether the module now
 * has an answer. */
static bool take_printed_answer(ModuleRun *module, const Signature *mismatch) {
    for (size_t i = 0; i < mismatch->pair.count && !has_answered(module); i++)
        if (streq(mismatch->pair.items[i], module->name)) {
            buffer_puts(&module->transcript.answer, mismatch->pair_results.items[i]);
            module->transcript.answers = 1;
        }
    return has_answered(module);
}

/* Some targets print answers only in a mismatch. Any module that answers differs from at least one of the
 * printed pair, so running it with each of those makes it print its answer. */
static int learn_from_mismatches(Comparison *comparison, const Signature *whole, Error *error) {
    size_t pair[MODULES_MAX], pair_count = 0;
    int r = 0;

    for (size_t i = 0; i < comparison->count; i++)
        if (take_printed_answer(&comparison->alone[i], whole))
            pair[pair_count++] = i;
    for (size_t i = 0; i < comparison->count; i++)
        for (size_t p = 0; r == 0 && p < pair_count && !has_answered(&comparison->alone[i]); p++) {
            CLEANUP(module_run_done) ModuleRun run = { 0 };
            r = run_together(comparison, pair[p], i, &run, error);
            (void) take_printed_answer(&comparison->alone[i], &run.signature);
        }
    return r;
}

static size_t count_different_answers(const Comparison *comparison) {
    size_t count = 0;
    for (size_t i = 0; i < comparison->count; i++)
        count += has_answered(&comparison->alone[i]) && first_with_answer_of(comparison, i) == i;
    return count;
}

/* whole is the run with all modules. No further runs are needed if it has passed, or if it has shown a
 * mismatch and there are only two different answers. */
static int find_groups(Comparison *comparison, const InputRun *whole, Error *error) {
    const bool all_agree = whole->outcome == OUTCOME_PASSED;
    const bool none_agree = whole->signature.is_mismatch && count_different_answers(comparison) == 2;
    size_t leaders[MODULES_MAX], group_count = 0;

    for (size_t i = 0; i < comparison->count; i++) {
        comparison->groups[i] = ABSENT;
        if (!has_answered(&comparison->alone[i]))
            continue;
        comparison->groups[i] = comparison->groups[first_with_answer_of(comparison, i)];
        for (size_t group = 0; comparison->groups[i] == ABSENT && !none_agree && group < group_count;
             group++) {
            const int agrees = all_agree ? true : agree_together(comparison, leaders[group], i, error);
            if (agrees < 0)
                return agrees;
            if (agrees)
                comparison->groups[i] = (int64_t) group + 1;
        }
        if (comparison->groups[i] == ABSENT) {
            leaders[group_count++] = i;
            comparison->groups[i] = (int64_t) group_count;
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

/* The rows are sorted by name, which is also the order in which the driver asks the modules. */
static json_t *table_of(const Comparison *comparison) {
    json_t *table = must_have(json_array());

    for (size_t i = 0; i < comparison->count; i++) {
        size_t place = 0;
        while (place < i &&
               strcmp(json_get_text(json_array_get(table, place), "module"), comparison->alone[i].name) < 0)
            place++;
        (void) json_array_insert_new(
            table, place,
            row_of(&comparison->alone[i], comparison->modules->keys.items[i], comparison->groups[i]));
    }

    CLEANUP(vote_done) Vote vote = answers_vote(table);
    for (size_t i = 0; i < comparison->count; i++) {
        json_t *row = json_array_get(table, i);
        (void) json_object_set_new(row, "suspect",
                                   json_boolean(strv_contains(&vote.suspects, json_get_text(row, "module"))));
    }
    return table;
}

static void add_to_report(InputRun *run, const Options *options) {
    AUTO_FREE char *table = json_format(run->answers);
    const bool mid_line = run->report.size > 0 && run->report.data[run->report.size - 1] != '\n';

    buffer_printf(&run->report, "%s" ANSWERS_LINE "%s\n", mid_line ? "\n" : "", table);
    signature_done(&run->signature);
    run->signature = signature_of(run->report.data, run->report.size, &options->keys);
}

int modules_ask(Modules *modules, const char *input, RunLimits limits, InputRun *run, Error *error) {
    CLEANUP(comparison_done) Comparison comparison = { .modules = modules, .limits = limits };

    int r = modules_find_keys(modules, input, limits, error);
    comparison.inconclusive = !modules->keys_known;
    comparison.alone = xcalloc(modules->keys.count + 1, sizeof *comparison.alone);
    strv_add(&comparison.inputs, input);
    while (r == 0 && !comparison.inconclusive && comparison.count < modules->keys.count) {
        ModuleRun *alone = &comparison.alone[comparison.count];
        r = modules_run(modules, modules->keys.items[comparison.count++], &comparison.inputs, limits, alone,
                        error);
        comparison.inconclusive = alone->outcome == OUTCOME_INCONCLUSIVE;
    }
    if (r == 0 && !comparison.inconclusive && run->signature.shape &&
        count_different_answers(&comparison) == 0)
        r = learn_from_mismatches(&comparison, &run->signature, error);
    if (r == 0 && !comparison.inconclusive)
        r = find_groups(&comparison, run, error);
    if (comparison.inconclusive)
        run->outcome = OUTCOME_INCONCLUSIVE;
    if (r < 0 || comparison.inconclusive || comparison.count == 0)
        return r;

    run->answers = table_of(&comparison);
    if (run->outcome == OUTCOME_FAILED)
        add_to_report(run, modules->options);
    return 0;
}
