/* What is known of one target's coverage, and the words in which the terminal and the pages both say it. */
#pragma once

#include "coverage/report.h"
#include "db/db.h"
#include "target/target.h"

/* Start it as { 0 }. */
typedef struct Subject {
    const char *name;
    CoverageReport report; /* not open if it has none */
    char *problem;         /* why one that it has cannot be read; or NULL */
    json_t *advice;        /* NULL unless it is stuck */
} Subject;

/* Borrows name. target may be NULL. */
int subject_load(Db *db, const char *name, const Target *target, Subject *subject, Error *error);
void subject_done(Subject *subject);

/* Whether it is stuck, and its report is too old to say why. */
bool subject_lacks_evidence(const Subject *subject);

/* All of a list. Files and functions come with the most unreached edges first. */
int subject_rows(const Subject *subject, ReportList list, json_t **ret_rows, Error *error);

/* Sentences: what is reached, and where the other edges lie. */
void subject_totals(const Subject *subject, Strv *lines);

/* Sentences: what is missing from the report. */
void subject_notes(const Subject *subject, Strv *lines);

/* Sentences to stand above the rows of REPORT_APART with that reason; NULL if there is nothing to say. The
 * caller frees it. */
typedef enum Apart {
    APART_UNCALLED,
    APART_INDIRECT,
    APART_COUNT,
} Apart;

extern const char *const apart_names[APART_COUNT];
char *subject_apart_heading(const Subject *subject, Apart apart);

/* Of a row or a summary, for "edges", "lines" or "functions": "17/25" and "68%"; "-" if it is not known. */
ShortText row_fraction(const json_t *row, const char *what);
ShortText row_percent(const json_t *row);

/* FILE:LINE, or else MODULE+ADDRESS, or "". The caller frees it. */
char *row_place(const json_t *row);
