/* A writeup as Markdown. Whatever a target or a commit says stands in code, where no tracker looks for
 * mentions, references or links. */
#pragma once

#include "writeup/writeup.h"

/* One line for a title, which cannot hold code. The caller frees it. */
char *markdown_title(const char *text);

/* Appends text as a span of code. */
void markdown_add_code(Buffer *page, const char *text);

/* Appends a heading, and text as a block; nothing if text is NULL or empty. */
void markdown_add_block(Buffer *page, const char *heading, const char *text);

/* Appends the commit or the range, with its subject or why it is not exact. It must have a commit. */
void markdown_add_bisection(Buffer *page, Bisection bisection);

/* Appends all but the title. command is that of writeup_command(), or NULL. With has_bundle, the reader also
 * gets the input as a file. */
void markdown_add_writeup(Buffer *page, const Writeup *writeup, const char *command, bool has_bundle);
