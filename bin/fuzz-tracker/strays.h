/* A stray is an issue at an address that no tracker has any more. Its project may have been renamed or moved.
 */
#pragma once

#include "config/config.h"
#include "db/issue.h"

/* Gives each stray among issues to the tracker that has it now. One that still waits to be filed goes to a
 * tracker that would have filed it. Any other is no longer due. Errors are those of client.h. */
int strays_adopt(const Config *config, Db *db, const IssueList *issues, Error *error);
