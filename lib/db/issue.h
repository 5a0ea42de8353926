/* The table issue: where a bug has been filed, and how far the tracker has been told of it.
 *
 * What is sent carries a mark, and sent_at is stored before it goes. So after a crash or a lost reply, a look
 * at the tracker shows whether it has arrived. */
#pragma once

#include "db/db.h"

typedef struct Issue {
    int64_t bug_id;
    char *tracker; /* the address of the project */
    char *marker;  /* the start of each mark */
    int64_t created_at;
    int64_t filed_at; /* when it was last sent to be filed, or ABSENT */
    int64_t sent_at;  /* of a text that may or may not have arrived; ABSENT if there is none */
    int64_t number;   /* ABSENT until it is known to be filed */
    char *url;
    char *told;    /* a JSON array of the news that it has had */
    bool closed;   /* by us, and not reopened by us since */
    char *problem; /* why it is not up to date, or NULL */

    int64_t due_at;        /* when fuzz-tracker is to look at it next; ABSENT if it has nothing to do */
    int64_t changes;       /* how often it has been marked as due */
    int64_t limited_until; /* the tracker has asked for no request before then; or ABSENT */
} Issue;

typedef LIST_OF(Issue) IssueList;

void issue_done(Issue *issue);
void issue_list_done(IssueList *list);

/* Both take in those of bugs that were merged into it, after its own. The first makes one if there is none.
 */
int issue_get(Db *db, int64_t bug_id, const char *tracker, Issue *issue);
int issue_list(Db *db, int64_t bug_id, IssueList *list);

/* The bug's own, even if it was merged into another. -ENOENT unless that has been filed. */
int issue_get_filed(Db *db, int64_t bug_id, const char *tracker, Issue *issue);

/* For a project that has a new address. It replaces one that waits to be filed there. */
int issue_move(Db *db, const Issue *issue, const char *tracker);

/* Marks the bug's issues as due: those of one tracker, or with NULL all. One that has not been sent is marked
 * only with may_file, or if it is due already. */
int issue_mark_due(Db *db, int64_t bug_id, const char *tracker, bool may_file);

/* Those that are filed first, and then by severity. tracker may be NULL. */
int issue_list_due(Db *db, const char *tracker, IssueList *list);

/* The earliest due_at, apart from those trackers'; and the latest limited_until of one. Either may be ABSENT.
 */
int issue_next_due(Db *db, const Strv *left_out, int64_t *ret_time);
int issue_limited_until(Db *db, const char *tracker, int64_t *ret_time);

/* Durably, and all but due_at. */
int issue_save(Db *db, const Issue *issue);

/* The same, and due_at too unless it has been marked again since it was read. It then also stands for the
 * issue of the bug other_id, which is the same or has been merged with its own, unless that one is filed too.
 */
int issue_settle(Db *db, const Issue *issue, int64_t other_id);

/* When the nth latest issue was sent there to be filed, leaving out that bug's; or ABSENT. */
int issue_nth_filed_at(Db *db, const char *tracker, int64_t bug_id, int64_t n, int64_t *ret_time);
