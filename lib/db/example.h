/* The tables example and hit. An example is one way in which a bug shows: a target, a signature and
 * a shape of results, with the smallest input known for it. Hits count its artifacts for each target. */
#pragma once

#include "db/db.h"
#include "signature/signature.h"

typedef struct Example {
    int64_t id;
    int64_t bug_id;

    /* What the report gave, under that version of the rules and that pattern of the target's. */
    char *signature;
    char *shape; /* empty for none */
    int64_t version;
    char *pattern;
    char *title;
    char *kind;
    bool weak;
    char *file;
    int64_t line;
    char *results;
    char *report;

    /* How to see it. */
    char *target;
    int64_t campaign_id;
    int64_t build_id;
    char *input; /* absolute; stored from the state directory */
    int64_t size;
    bool minimised;
    int64_t runs;
    int64_t reproduced;

    char *stamp; /* of the build on which it was last replayed */
    bool passes; /* it did not fail there */

    /* From other tables. */
    int64_t hits;
    char *program;
    char *digest;
    char *modules;
    char *build_args;
} Example;

typedef DB_LIST(Example) ExampleList;

void example_done(Example *example);
void example_list_done(ExampleList *list);
json_t *example_to_json(const Example *example);

int example_get(Db *db, int64_t id, Example *example);

/* By id: those of a bug, with their reports; or all, without. */
int example_list(Db *db, int64_t bug_id, ExampleList *list);
int example_list_brief(Db *db, ExampleList *list);

/* The target's one for a finding: that of its shape, or, if the signature has enough shapes, its first.
 * Without one, *ret_id is ABSENT, and *ret_bug_id is the signature's bug or ABSENT. */
int example_match(Db *db, const char *target, const char *signature, const char *shape, int64_t *ret_id,
                  int64_t *ret_bug_id);

/* Takes the signature from example->report, under today's rules. */
void example_sign(Example *example, const char *pattern, bool hung);

/* Inserts it if its id is 0, and gives it one. Leaves the bug of an old one as it is. */
int example_save(Db *db, Example *example);

int example_add_hit(Db *db, int64_t id, const char *target, int64_t time, int64_t lost_time);
