/* The tables example and hit. An example is one way in which a bug shows: a target, a signature and
 * a shape of results, with the smallest input known for it. Hits count its artifacts for each target. */
#pragma once

#include "db/db.h"
#include "event/event.h"

typedef struct Example {
    int64_t id;
    int64_t bug_id;

    /* What the report gave, under that version of the rules and that pattern of the target's. */
    char *signature;
    char *former_signature; /* under the rules before, or NULL */
    char *shape;            /* empty for none */
    int64_t version;
    char *pattern;
    char *title;
    char *kind;
    Severity severity;
    bool weak;
    char *file;
    int64_t line;
    char *results;
    char *suspects; /* these two are JSON arrays, or NULL; see differential/answers.h */
    char *answers;
    char *report;

    /* How to see it. */
    char *target;
    int64_t campaign_id;
    char *variant; /* NULL if the target had none */
    int64_t build_id;
    char *input; /* absolute; stored relative to the state directory */
    int64_t size;
    bool minimised;
    int64_t runs;
    int64_t reproduced;

    char *stamp; /* of the build on which it was last replayed */
    bool passes; /* it did not fail there */
    bool waived; /* it does not hold its bug open: a person has called that fixed, or its target is gone */
    char *silent_modules; /* a JSON array of the modules that gave no answer there and so keep it open; or
                             NULL */

    /* If the target has variants. */
    char *unaffected; /* a JSON object of the variants in which its input does not show the bug: null for one
                         that passes, or else the title of another failure; or NULL */
    char *compared;   /* the stamp of all variants when it was last replayed under them; or NULL */
    bool witness;     /* it only shows that its variant fails too; another's report names the bug */

    /* What is still to be done. */
    bool unconfirmed; /* it was filed after one run */
    bool outdated;    /* its report is from a release whose replays showed less */
    bool unsifted;    /* its kept artifacts were filed by such reports, and are to be filed again */

    /* From other tables. */
    int64_t hits;
    char *program;
    char *digest;
    char *modules;
    char *build_args;
} Example;

typedef LIST_OF(Example) ExampleList;

void example_done(Example *example);
void example_list_done(ExampleList *list);
json_t *example_to_json(const Example *example);

int example_get(Db *db, int64_t id, Example *example);

/* By id: those of a bug, with their reports; or all, without. */
int example_list(Db *db, int64_t bug_id, ExampleList *list);
int example_list_brief(Db *db, ExampleList *list);
int example_list_brief_of_target(Db *db, const char *target, ExampleList *list);

/* Whenever an example is added or changed, a trigger gives it the next number. This is the last of them. */
int example_last_edit(Db *db, int64_t *ret_edit);

/* An example is chosen if any of these holds. */
typedef struct ExampleChoice {
    const Strv *ids;
    const Strv *targets;
    int64_t edited_after; /* it, or another of its bug, has had a later edit */
} ExampleChoice;

/* By id, and without their reports. */
int example_list_chosen(Db *db, const ExampleChoice *choice, ExampleList *list);

/* By id: the target's open mismatches whose modules have been asked, with their reports. */
int example_list_with_suspects(Db *db, const char *target, ExampleList *list);

/* The target's examples that have not passed, with their reports. They are in the order of their bugs, and
 * the first of each bug is the one that names it. */
int example_list_failing(Db *db, const char *target, ExampleList *list);

/* Makes it a witness, and has its kept artifacts filed again. */
int example_set_outranked(Db *db, int64_t id);

/* Marks for another replay those of the target's examples that wait for a silent module. */
int example_recheck_silent(Db *db, const char *target);

/* Finds the example for a finding, among the target's that have its signature and still fail. That is the
 * one with its shape or, once the signature has the most shapes allowed, the first.
 *
 * If there is none, *ret_id is ABSENT, and *ret_bug_id is the bug that a new example should join, or ABSENT.
 * It is never a bug whose example for this target and signature passes: what still fails is another fault.
 * Witnesses do not count. */
int example_match(Db *db, const char *target, const char *signature, const char *shape, int64_t *ret_id,
                  int64_t *ret_bug_id);

/* Adds the arguments by which fuzz-exec finds its target and its variant. */
void example_add_selector(const Example *example, Strv *argv);

/* Whether it holds its bug open. */
static inline bool example_is_open(const Example *example) {
    return !example->passes && !example->waived;
}

/* Reads all but the report, the input and the figures from other tables. */
int example_get_brief(Db *db, int64_t id, Example *example);

/* After an example was signed again: the bug of the first failing example with the same signature, or
 * ABSENT. Examples of its own bug that also had the same former signature do not count. */
int example_find_bug(Db *db, const Example *example, int64_t *ret_bug_id);
int example_move(Db *db, int64_t id, int64_t bug_id);

/* Returns whether any example has that absolute path as its input. */
int example_has_input(Db *db, const char *path);

/* For one whose target is gone: waives it if another of its bug passes that is no witness, and returns
 * whether it did. It is replayed if the target comes back. */
int example_waive_removed(Db *db, int64_t id);

/* Inserts the example if its id is 0, and sets the id. Otherwise updates it, except for its bug_id. */
int example_save(Db *db, Example *example);

int example_add_hit(Db *db, int64_t id, const char *target, int64_t time, int64_t lost_time);

/* For an artifact that has moved to another example. */
int example_remove_hit(Db *db, int64_t id, const char *target);
