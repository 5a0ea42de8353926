/* The ways to show a report. All but view_overview() need a subject whose report is open. */
#pragma once

#include "subject.h"

typedef struct Form {
    bool json;
    int64_t limit; /* of each list; 0 for none */
} Form;

/* terminal.c */
typedef int View(const Subject *subject, const Form *form, Error *error);
View view_totals, view_files, view_functions, view_blockers;
int view_overview(const Config *config, Db *db, const Form *form, Error *error);

/* For the views that have no place for what is missing. */
void warn_of_notes(const Subject *subject);

/* lcov.c: path may be "-". */
int export_lcov(const Subject *subject, const char *path, Error *error);

/* pages.c */
int export_html(const Subject *subject, const char *directory, Error *error);
